// An answer with its citations and closest passages, as a conversation and a trail both show it.
import { h } from "../dom.js";
import { percent, t } from "../language.js";
import { badge, button, notice, person } from "../parts.js";
import { drawAnswer, inOneLine } from "./answer-text.js";
import { isStored, passageButton, passageList } from "./passages.js";
import { openDocument, titleOf } from "./reader.js";
import { verifiedMark } from "./verified.js";

const MOST_CLOSEST = 4;

/** A trail leaves out citations that the viewer may not read, so there a citation carries its own number. */
const numbered = (record) => new Map(record.citations.map((passage, index) => [passage.citation ?? index + 1, passage]));

export const answerParts = (me, record) => [answerText(me, record), verifiedMark(record), confidence(record), citationList(me, record), closestPassages(me, record)];

function answerText(me, record) {
  if (record.question === null) return notice("plain", t("The text of this answer was removed by erasure or retention."), "lock");
  if (record.answer === null) return notice("plain", t("This answer is withheld: it drew on a document that you may not read."), "lock");
  const citations = numbered(record);
  const mark = (number) => {
    const passage = citations.get(number);
    if (!passage || !isStored(passage)) return `[${number}]`;
    const label = t("Citation {number}: {document}", { number, document: titleOf(passage) });
    return button("mark-number", String(number), () => openDocument(me, passage, record.answer), { "aria-label": label, title: label });
  };
  const quotable = record.citations.filter(isStored).map((each) => `${each.display_heading}:\n${each.context}\n${each.display}`);
  return h(`div.answer-text.${record.status}`, { dir: "auto" }, drawAnswer(record.answer, mark, quotable));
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

const whomToAsk = (passage) => t("If these passages do not help, ask {name}, who owns {document}.", { name: person(passage.owner), document: titleOf(passage) });

/** All that a screen reader should hear of a new answer. */
export function spoken(record) {
  const count = record.status === "refused" && record.closest?.length;
  return count ? `${inOneLine(record.answer)} ${t("{count} close passage follows.|{count} close passages follow.", { count })}` : inOneLine(record.answer);
}
