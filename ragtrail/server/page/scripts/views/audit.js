// Past answers, searched and filtered. The filters live in the address, so Back returns to them.
import { get, queryString } from "../api.js";
import { announce, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { statusBadge, statuses } from "../labels.js";
import { t } from "../language.js";
import { masked } from "../reading/markdown.js";
import { badge, button, empty, facts, loadInto, may, page, person, select, when } from "../parts.js";

const TYPING_PAUSE = 300;

export let lastSearch = "#/audit";
export const forgetSearch = () => (lastSearch = "#/audit");

export function auditView(me, { text, status, user, out_of_date }) {
  const [filters, results] = [{ text, status, user, out_of_date }, h("div.answers")];
  const change = async (changed) => {
    if (!results.isConnected) return;
    lastSearch = `#/audit${queryString(Object.assign(filters, changed))}`;
    history.replaceState(history.state, "", lastSearch);
    await loadInto(results, () => answers(filters));
    announce(t("{count} answer listed|{count} answers listed", { count: results.querySelectorAll(".entry").length }));
  };
  lastSearch = `#/audit${queryString(filters)}`;
  loadInto(results, () => answers(filters));
  const lead = may(me, "auditor") ? t("Every answer given in this tenant, and what it rested on.") : t("Your answers, and what they rested on.");
  return page(t("Audit"), lead, null, filterBar(me, filters, change), results);
}

function filterBar(me, filters, change) {
  const typed = (name, label) => {
    let timer;
    const onchanged = (event) => {
      clearTimeout(timer);
      if (!event.isComposing) timer = setTimeout(() => change({ [name]: event.target.value.trim() }), TYPING_PAUSE);
    };
    return h("input", { type: "search", value: filters[name], placeholder: label, "aria-label": label, oninput: onchanged, oncompositionend: onchanged });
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

async function answers(filters, before) {
  const found = await get("answers", { ...filters, before });
  if (!found.answers.length) {
    const isFiltered = Object.values(filters).some(Boolean);
    return isFiltered ? empty("search", t("No answers match"), t("Try other words, or fewer filters.")) : empty("audit", t("No answers yet"), t("Each answer is recorded here with the passages that it used."));
  }
  const rest = h("div");
  const older = async () => {
    await loadInto(fill(rest), () => answers(filters, found.next));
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
    answer.status === "answered" && answer.answer && h("p.clipped", masked(answer.answer)),
    facts(person(answer.user), when(answer.time), documents && masked(documents)),
  ));
}

export const questionOf = ({ question }) => (question ? masked(question) : h("span.muted", t("No question is stored")));
