// An answer with its citations, closest passages and rating, as a conversation and a trail both show it.
import { send } from "../api.js";
import { announce, fill, h } from "../dom.js";
import { percent, t } from "../language.js";
import { listItem, masked } from "./markdown.js";
import { badge, button, failure, iconButton, notice } from "../parts.js";
import { isStored, passageButton, passageList } from "./passages.js";
import { nameOf, openDocument } from "./reader.js";

const MOST_CLOSEST = 4;
const ITEM = /^( *)([-*+•](?= )|\d{1,3}(?:[.)](?= )|、)|[（(][一二三四五六七八九十\da-z]{1,3}[)）]) *(.*)$/;

/** A trail leaves out citations that the viewer may not read, so there a citation carries its own number. */
const numbered = (record) => new Map(record.citations.map((passage, index) => [passage.citation ?? index + 1, passage]));

export const answerParts = (me, record) => [answerText(me, record), confidence(record), citationList(me, record), closestPassages(me, record)];

/** Of a model's Markdown only bold type and lists are drawn: a link could carry a document's text to another site. */
function answerText(me, record) {
  if (record.question === null) return notice("plain", t("The text of this answer was removed by erasure or retention."), "lock");
  if (record.answer === null) return notice("plain", t("This answer is withheld: it drew on a document that you may not read."), "lock");
  const citations = numbered(record);
  const mark = (written) => {
    const number = Number(written.match(/\d+/));
    const passage = citations.get(number);
    if (!passage || !isStored(passage)) return written;
    const label = t("Citation {number}: {document}", { number, document: nameOf(passage) });
    return button("mark-number", String(number), () => openDocument(me, passage, record.answer), { "aria-label": label, title: label });
  };
  // A mark takes the two characters before it along, so that it never starts a line.
  const cited = (text) => text.split(/([^\s>\]]{0,2})( ?\[\d{1,3}\])/u).map((piece, index, all) => {
    return index % 3 === 0 ? masked(piece) : index % 3 === 1 && h("span.together", piece, mark(all[index + 1]));
  });
  const inline = (text) => text.split(/\*\*([^*\s][^*\n]{0,200})\*\*/).map((piece, index) => (index % 2 ? h("strong", cited(piece)) : cited(piece)));
  const paragraphs = record.answer.split(/\n\s*\n/).map((text) => h("div", drawLines(text, inline)));
  return h(`div.answer-text.${record.status}`, { dir: "auto" }, paragraphs);
}

/** Each line stands alone, as a step or a table's row must. Items that follow each other make one list. */
function drawLines(text, inline) {
  const drawn = [];
  for (const line of text.split("\n")) {
    const [, indent, bullet, words] = line.match(ITEM) ?? [];
    if (bullet && drawn.at(-1)?.localName !== "ul") drawn.push(h("ul", { role: "list" }));
    if (bullet) drawn.at(-1).append(listItem(indent, bullet, inline(words)));
    else drawn.push(h("p", inline(line)));
  }
  return drawn;
}

/** A recorded answer keeps it in its steps, where the last figure is that of the whole. */
function confidence(record) {
  const chance = record.confidence ?? record.steps?.findLast((each) => ["quote", "conclude"].includes(each.step))?.confidence;
  if (typeof chance !== "number" || record.answer === null) return null;
  const [isSure, share] = [record.status === "answered", percent(Math.min(chance, 0.99))];
  const label = isSure ? badge("plain", t("Confidence {share}", { share })) : badge("warning", t("Not sure: confidence {share}", { share }));
  return h("p.confidence", { title: t("The estimated chance that the best quotation answers the question.") }, label);
}

function citationList(me, record) {
  const cards = [...numbered(record)].map(([number, passage]) => {
    return h("li", passageButton(me, passage, { spec: "citation", symbol: h("span.mark-number", String(number)), answer: record.answer ?? "" }));
  });
  return cards.length > 0 && h("ol.citations", { role: "list", "aria-label": t("Citations") }, cards);
}

/** A recorded answer lists what its searches found, best first, and then what only earlier turns had read. */
function closestOf(record) {
  if (record.closest) return record.closest;
  const hasSearched = record.answer !== null && record.steps.some((each) => each.step === "search");
  return hasSearched ? record.retrieved.filter((each) => !each.citation && isStored(each)).slice(0, MOST_CLOSEST) : [];
}

function closestPassages(me, record) {
  const [passages, title] = [closestOf(record), t("Closest passages")];
  if (!passages.length) return null;
  const list = passageList(me, passages, title);
  if (record.status === "refused") return h("div.closest", h("p", whomToAsk(passages[0])), h("h3.label", title), list);
  return h("details.closest", h("summary", t("{count} other close passage|{count} other close passages", { count: passages.length })), list);
}

const whomToAsk = (passage) => masked(t("If these passages do not help, ask {name}, who owns {document}.", { name: passage.owner, document: nameOf(passage) }));

/** All that a screen reader should hear of a new answer. */
export function spoken(record) {
  const count = record.status === "refused" && record.closest?.length;
  return count ? `${record.answer} ${t("{count} close passage follows.|{count} close passages follow.", { count })}` : record.answer;
}

/** The two rating buttons, and the place below them where a comment is asked for. */
export function rating(me, record) {
  const below = h("div.rating-below");
  const own = () => record.ratings?.find((each) => each.user === me.user)?.rating;
  const labels = { good: t("Helpful"), bad: t("Not helpful") };
  const buttons = Object.entries(labels).map(([value, label]) => {
    return iconButton(value, label, () => own() !== value && rate(value), { value, "aria-pressed": own() === value });
  });

  async function rate(value, comment = "") {
    try {
      await send("POST", `answers/${encodeURIComponent(record.id)}/feedback`, { rating: value, comment });
    } catch (error) {
      return fill(below, comment && commentForm(rate, comment), failure(error));
    }
    record.ratings = [{ user: me.user, rating: value }];
    for (const each of buttons) each.setAttribute("aria-pressed", each.value === value);
    fill(below, value === "bad" && (comment ? h("p.muted", t("Thank you. Your comment is saved.")) : commentForm(rate)));
    if (comment) buttons[1].focus();
    announce(t("Your rating is saved."));
  }
  return [buttons, below];
}

function commentForm(rate, value = "") {
  const label = t("What was wrong? (optional)");
  const input = h("input", { value, required: true, placeholder: label, "aria-label": label, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    rate("bad", input.value);
  };
  return h("form.row.comment", { onsubmit }, input, h("button", t("Send")));
}
