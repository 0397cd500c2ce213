// Past answers, searched and filtered. The filters and the list's length live in the address, so Back returns to them.
import { get, queryString } from "../api.js";
import { announce, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { statusBadge, statuses } from "../labels.js";
import { t } from "../language.js";
import { inOneLine } from "../reading/answer-text.js";
import { badge, button, empty, facts, loadInto, may, page, person, select, when } from "../parts.js";

const TYPING_PAUSE = 300;
const [PAGE, LONGEST_PAGE] = [50, 1000];

export const auditName = (me) => (may(me, "auditor") ? t("Audit") : t("My history"));

export function auditView(me, { text, status, user, out_of_date, shown }) {
  const [filters, results] = [{ text, status, user, out_of_date }, h("div.answers")];
  const count = () => results.querySelectorAll(".entry").length;
  const remember = (shown) => results.isConnected && history.replaceState(history.state, "", `#/audit${queryString({ ...filters, shown })}`);
  const load = (limit) => loadInto(results, () => answers(filters, { limit }, () => remember(count())));
  const change = async (changed) => {
    if (!results.isConnected) return;
    Object.assign(filters, changed);
    remember();
    await load(PAGE);
    announce(t("{count} answer listed|{count} answers listed", { count: count() }));
  };
  load(Math.min(Math.max(parseInt(shown) || PAGE, PAGE), LONGEST_PAGE));
  const lead = may(me, "auditor") ? t("Every answer that was given, and what it rested on.") : t("Your answers, and what they rested on.");
  return page(auditName(me), lead, null, filterBar(me, filters, change), results);
}

function filterBar(me, filters, change) {
  const typed = (name, label) => {
    let timer;
    const onchanged = (event) => {
      clearTimeout(timer);
      if (!event.isComposing) timer = setTimeout(() => change({ [name]: event.target.value.trim() }), TYPING_PAUSE);
    };
    return h("input", { type: "search", name, maxlength: 200, value: filters[name], placeholder: label, "aria-label": label, oninput: onchanged, oncompositionend: onchanged });
  };
  const options = [["", t("Any outcome")], ...Object.entries(statuses()).map(([value, [, label]]) => [value, label])];
  const old = h("input", { type: "checkbox", checked: Boolean(filters.out_of_date), onchange: () => change({ out_of_date: old.checked }) });
  return h(
    "div.filters",
    { role: "search" },
    h("div.searching", icon("search"), typed("text", t("Search questions and answers"))),
    may(me, "auditor") && typed("user", t("Asked by")),
    select(t("Outcome"), options, filters.status ?? "", (status) => change({ status })),
    h("label.check", old, t("Out of date only")),
  );
}

async function answers(filters, part, onLonger) {
  const found = await get("answers", { ...filters, ...part, display: true });
  if (!found.answers.length) {
    const isFiltered = Object.values(filters).some(Boolean);
    return isFiltered ? empty("search", t("No answers match"), t("Try other words, or fewer filters.")) : empty("audit", t("No answers yet"), t("Each answer is recorded here with the passages that it used."));
  }
  const rest = h("div");
  const older = async () => {
    await loadInto(fill(rest), () => answers(filters, { before: found.next }, onLonger));
    onLonger();
    rest.querySelector("a")?.focus();
  };
  return [h("ul.card.entries", { role: "list" }, found.answers.map(entry)), found.next && fill(rest, button("more", t("Show older answers"), older))];
}

function entry(answer) {
  const documents = [...new Set(answer.citations.map((each) => each.document))].join(", ");
  const badges = [answer.out_of_date && badge("warning", t("Out of date")), answer.withheld && badge("plain", t("Withheld")), statusBadge(answer.status)];
  return h("li", h(
    "a.entry",
    { href: `#/audit/${answer.id}` },
    h("div.spread", h("strong.clipped", questionOf(answer)), h("span.row", badges)),
    answer.status === "answered" && answer.answer && h("p.clipped", inOneLine(answer.answer)),
    facts(person(answer.user), when(answer.time), documents),
  ));
}

export const questionOf = ({ question }) => (question || h("span.muted", t("No question is stored")));

/** An owner sees the questions that cited their documents, but cannot open their trails. */
export function questionLink(me, answer) {
  return h(...(may(me, "auditor") || answer.user === me.user ? ["a", { href: `#/audit/${answer.id}` }] : ["span"]), questionOf(answer));
}
