// The cards of records that wait: one that failed a check, and a conflict with all its sides.
import { h } from "../../dom.js";
import { t } from "../../language.js";
import { badge, button, facts, notice, when } from "../../parts.js";
import { unmarked } from "../../reading/pseudonyms.js";
import { correctionForm } from "./correcting.js";
import { FINAL, origin, valueList } from "./values.js";

const locked = () => notice("plain", t("The source's owner, an admin or one of the table's reviewers decides this."), "lock");
const head = (item, state) => h("header.spread", h("h2", item.table), badge("warning", state));

export function recordCard(me, item, { decide, trouble }) {
  // Accepting would throw away what has been typed.
  const accept = button("", t("Accept"), () => decide("accept"), FINAL);
  const others = [accept, button("danger", t("Drop"), () => decide("drop"), FINAL), h("span.muted.fine", t("Accepting leaves the faulty fields empty."))];
  const form = correctionForm(item, item.faults, { save: item.may_decide && ((changes) => decide("correct", changes)), others, onchanged: (isChanged) => (accept.disabled = isChanged) });
  const written = h("div.as-written", origin(me, item.passage), asWritten(item.passage.display));
  return h("section.card.stack", { "aria-label": item.table }, head(item, t("Failed a check")), written, form, !item.may_decide && locked(), trouble);
}

/** A row of a sheet is shown cell by cell, with those that lie beyond its header. */
function asWritten(text) {
  if (!/^\|.*\|$/.test(text)) return h("p.clipped.fine", text);
  const cells = text.slice(1, -1).split(/(?<!\\)\|/).map((each) => each.trim().replaceAll("\\|", "|"));
  return h("ul.cells", { role: "list", "aria-label": t("As the document writes it") }, cells.map((each) => h("li", each)));
}

export function conflictCard(me, item, { decide, trouble }) {
  const sides = [item, ...item.allies, ...item.rivals].map((side) => sideOf(me, item, side, (action, changes) => decide(action, changes, side.id)));
  const lead = h("p.muted", t("These records have the same key and different values. None is in the table until one is chosen."));
  const foot = item.may_decide ? h("p.muted.fine", t("Dropping takes a record out for everyone, also for those who can read no other.")) : locked();
  return h("section.card.stack", { "aria-label": item.table }, head(item, t("Conflict")), lead, h("div.sides", sides), foot, trouble);
}

function sideOf(me, item, side, decide) {
  const choices = h("div.row.decision", button("primary", t("Use this one"), () => decide("accept"), FINAL), button("", t("Correct"), correct), button("danger", t("Drop"), () => decide("drop"), FINAL));
  const reading = h("div.stack", valueList(side.display, Object.keys(item.faults)), item.may_decide && choices);
  function correct() {
    const cancel = () => (form.replaceWith(reading), choices.children[1].focus());
    const form = correctionForm(side, {}, { save: (changes) => decide("correct", changes), others: button("", t("Cancel"), cancel) });
    reading.replaceWith(form);
    form.querySelector("input").focus();
  }
  const about = h("div.spread.wraps", origin(me, side.passage), facts(when(side.passage.modified)));
  return h("div.side", { role: "group", "aria-label": unmarked(side.document) }, about, reading);
}
