// One document: its versions, and the answers that its changes have put out of date.
import { get } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { stateBadge } from "../labels.js";
import { moment, number, t } from "../language.js";
import { masked } from "../reading/markdown.js";
import { badge, button, facts, loaded, notice, person, table, when } from "../parts.js";
import { heading } from "../reading/passages.js";
import { openDocument } from "../reading/reader.js";
import { questionOf } from "./audit.js";

const MOST_ANSWERS = 100;

export function historyView(me, name) {
  const content = loaded(async () => {
    const [lineage, impact] = await Promise.all([get("document/lineage", { name }), get("document/impact", { name })]);
    const problem = lineage.problem && notice("warning", masked(lineage.problem));
    return [head(lineage), problem, versions(me, lineage), changes(impact), answers(impact)];
  }, "div.stack");
  return h("div.page", h("a.back", { href: "#/sources" }, icon("back"), t("Sources")), content);
}

function head({ document, owner, readers, state }) {
  const about = facts(t("Owner {name}", { name: owner }), readers && t("Readers: {names}", { names: readers.join(", ") }));
  return h("header.spread", h("div", h("h1.asked", masked(document)), about), state !== "present" && stateBadge(state));
}

function versions(me, { document, versions }) {
  const rows = versions.map(({ version, stored, created, batch, answers }) => [
    button("small", t("Version {number}", { number: version }), () => openDocument(me, { document, version }), { disabled: !stored }),
    when(created, moment(created)),
    h("code", batch.id),
    number(answers),
  ]);
  return rows.length > 0 && h("section.card.stack", h("h2", t("Versions")), table(t("Versions"), [t("Version"), t("Indexed"), t("Batch"), t("Cited by")], rows));
}

function changes(impact) {
  const tags = { removed: "del", added: "ins" };
  const entries = impact.changes.map((change) => h(
    "li.stack",
    facts(
      change.heading && heading({ display_heading: change.heading }),
      change.to ? t("Version {from} to {to}", change) : stateBadge(change.state),
      change.time && when(change.time),
      t("{count} answer is out of date|{count} answers are out of date", { count: change.answers.length }),
    ),
    change.edits && h("p.edits", change.edits.map((edit) => h(tags[edit.kind] ?? "span", masked(edit.text)))),
  ));
  return entries.length > 0 && h("section.card", h("h2", t("Cited passages that changed")), h("ul.lines", { role: "list" }, entries));
}

function answers(impact) {
  const entries = impact.answers.slice(0, MOST_ANSWERS).map((answer) => {
    const state = answer.out_of_date ? badge("warning", t("Out of date")) : stateBadge("current");
    return h("li", h("div.spread", h("a", { href: `#/audit/${answer.id}` }, questionOf(answer)), state), facts(person(answer.user), when(answer.time)));
  });
  const rest = impact.answers.length - entries.length;
  const list = entries.length ? h("ul.lines", { role: "list" }, entries) : h("p.muted", t("No answer that you may see cites this document."));
  return h("section.card.stack", h("h2", t("Answers that cite it")), list, rest > 0 && h("p.muted", t("And {count} more.", { count: rest })));
}
