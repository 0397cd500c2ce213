// The cards of the review queue. Each takes `decide`, and `trouble` to show below its buttons.
import { h } from "../../dom.js";
import { icon } from "../../icons.js";
import { t } from "../../language.js";
import { masked } from "../../reading/markdown.js";
import { badge, button, facts, notice, person, table, when } from "../../parts.js";
import { nameOf, openDocument } from "../../reading/reader.js";

const FINAL = { "data-final": true };

const written = (value) => (typeof value === "string" ? value : value === null || value === undefined ? "" : JSON.stringify(value));

const callStates = () => ({
  pending: t("Waits for approval"),
  running: t("Running"),
  unknown: t("Outcome unknown"),
  done: t("Has run"),
  failed: t("Failed"),
  rejected: t("Rejected"),
});

export function callCard(item, { decide, trouble }) {
  const about = facts(t("Asked for by {name}", { name: person(item.user) }), t("Agent {name}", { name: item.agent }), when(item.time), h("code", item.id));
  const values = [
    Object.entries(item.arguments).map(([name, value]) => h("div", h("dt", name), h("dd", masked(written(value))))),
    item.withheld.map((name) => h("div", h("dt", name), h("dd", badge("plain", t("Not shown"))))),
  ];
  const state = item.state === "pending" ? badge("good", t("Tool call")) : badge("warning", callStates()[item.state]);
  const choices = callChoices(item, (spec, label, action) => button(spec, label, () => decide(action), FINAL));
  return h(
    "section.card.stack",
    { "aria-label": `${item.tool} ${item.id}` },
    h("header.spread", h("div", h("h2", item.tool), about), state),
    h("dl.values", values),
    callWarnings(item),
    choices && h("div.row.decision", choices),
    trouble,
  );
}

function callWarnings({ id, state, result, withheld, repeats }) {
  const repeat = (other) => {
    const which = other.same_arguments ? t("The same call") : t("A call with other arguments");
    return h("p", facts(which, callStates()[other.state], other.id && person(other.user), other.time && when(other.time), other.id && h("code", other.id)));
  };
  return [
    withheld.length > 0 && notice("plain", t("Some values may come from a document that you may not read. The asker can show them to you by sending “/share {id}”.", { id }), "lock"),
    repeats.length > 0 && notice("warning", [h("strong", t("This may be a repeat.")), repeats.map(repeat)]),
    state === "running" && notice("plain", t("This call is approved and has started. Its outcome is not known yet.")),
    state === "unknown" && notice("warning", [h("strong", t("This call may have taken effect. Check in the tool's own system.")), result && h("p", masked(result))]),
  ];
}

function callChoices({ state, withheld, may_retry }, choice) {
  const reject = choice("danger", t("Reject"), "reject");
  if (state === "pending" && withheld.length) return reject;
  if (state === "pending") return [choice("primary", t("Approve"), "approve"), reject, h("span.muted.fine", t("Approving runs exactly this call, once."))];
  if (state === "running" || withheld.length) return null;
  const retry = [choice("danger", t("Send again"), "retry"), h("span.muted.fine", t("A tool that ignores the idempotency key may act twice if it is sent again."))];
  return [choice("", t("It took effect"), "done"), choice("", t("It had no effect"), "failed"), may_retry && retry];
}

export function questionCard(item, { decide, trouble }) {
  const about = facts(t("Asked by {name}", { name: person(item.user) }), item.assignee ? t("For {name}", { name: item.assignee }) : t("For an admin"), when(item.time), h("code", item.id));
  const close = button("primary", t("Close the question"), () => decide("close"), FINAL);
  return h(
    "section.card.stack",
    { "aria-label": `${t("Needs a person")} ${item.id}` },
    h("header.spread", h("div", h("h2", masked(item.question)), about), badge("warning", t("Needs a person"))),
    h("div.row.decision", close, h("span.muted.fine", t("Reply to them yourself first. Closing sends them nothing."))),
    trouble,
  );
}

export function recordCard(me, item, { decide, trouble }) {
  const isConflict = item.kind === "conflict";
  const origin = button("small", [icon("document"), h("span", masked(nameOf(item.passage)))], () => openDocument(me, item.passage));
  const head = h("header.spread", h("div", h("h2", item.table), facts(h("code", item.id))), badge("warning", isConflict ? t("Conflict") : t("Failed a check")));
  const fields = [...new Set([...Object.keys(item.values), ...Object.keys(item.faults)])].map((name) => field(item, name));
  const inputs = fields.map((each) => each.querySelector("input"));
  const changed = () => inputs.filter((input) => input.value !== input.defaultValue);
  const correct = h("button.primary", { disabled: true, ...FINAL }, t("Save the correction"));
  const accept = button("", t("Accept"), () => decide("accept"), FINAL);
  const hint = isConflict ? t("Accepting puts this record above the others.") : t("Accepting leaves the faulty fields empty.");
  const decision = [correct, accept, button("danger", t("Drop"), () => decide("drop"), FINAL), h("span.muted.fine", hint)];
  // Accepting would throw away what has been typed.
  const oninput = () => (correct.disabled = !(accept.disabled = changed().length > 0));
  const onsubmit = (event) => {
    event.preventDefault();
    decide("correct", Object.fromEntries(changed().map((input) => [input.dataset.field, input.value])));
  };
  const foot = item.may_decide ? h("div.row.decision", decision) : notice("plain", t("The source's owner, an admin or one of the table's reviewers decides this."), "lock");
  return h("form.card.stack", { "aria-label": `${item.table} ${item.id}`, oninput, onsubmit }, head, h("div.values", fields), h("div.row.origin-row", origin), isConflict && rivals(item), foot, trouble);
}

function field(item, name) {
  const fault = item.faults[name];
  const value = written(item.display[name] ?? (fault && item.written[name]));
  const input = h("input", { value, "data-field": name, readonly: !item.may_decide, autocomplete: "off", "aria-invalid": Boolean(fault) });
  return h("label.field", name, input, fault && h("span.fault", item.kind === "conflict" ? t("Differs from another record") : fault));
}

function rivals(item) {
  const names = Object.keys(item.faults);
  const rows = item.rivals.map((rival) => [masked(rival.document), ...names.map((name) => masked(written(rival.display[name])))]);
  return table(t("Other records with this key"), [t("Other records with this key"), ...names], rows);
}
