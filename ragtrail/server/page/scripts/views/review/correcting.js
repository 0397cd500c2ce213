// The form in which a record's values are changed, or confirmed as right.
import { h } from "../../dom.js";
import { t } from "../../language.js";
import { fromServer } from "../../messages.js";
import { FINAL, plain } from "./values.js";

const PSEUDONYM = /<[A-Z][A-Z0-9_]*_[a-z0-9]{6,}>/g;

/** `save` gets `{values, keep}`; without it the form is only for reading. `others` are buttons beside its own. */
export function correctionForm(record, faults, { save, others, onchanged }) {
  const hidden = hiddenValues();
  // A fault of the whole row, such as a stray comma, is said once.
  const [first, ...more] = Object.values(faults);
  const common = more.length > 0 && more.every((each) => each === first) && first;
  const fields = [...new Set([...Object.keys(record.values), ...Object.keys(faults)])].map((name) => {
    const text = hidden.label(plain(record.display[name] ?? (faults[name] && record.written[name])));
    return field(record, name, text, { isFaulty: name in faults, fault: !common && faults[name], isOpen: Boolean(save) });
  });
  const [changed, kept] = [() => fields.filter((each) => each.isChanged()), () => fields.filter((each) => each.isKept())];
  const submit = h("button.primary", { disabled: true, ...FINAL }, t("Save the correction"));
  function oninput() {
    submit.disabled = !changed().length && !kept().length;
    onchanged?.(!submit.disabled);
  }
  function onsubmit(event) {
    event.preventDefault();
    const values = changed().map(({ name, input }) => [name, hidden.unlabel(input.value)]);
    save({ values: Object.fromEntries(values), keep: kept().map(({ name }) => name) });
  }
  return h("form.stack", { oninput, onsubmit }, common && h("p.fault", t("Each marked value {fault}.", { fault: fromServer(common) })), h("div.values", fields.map((each) => each.element)), save && h("div.row.decision", submit, others));
}

function field({ id, may_keep }, name, value, { isFaulty, fault, isOpen }) {
  const isChanged = () => input.value !== value;
  const oninput = () => (right.disabled = isChanged());
  const input = h("input", { value, name: `${id} ${name}`, readonly: !isOpen, autocomplete: "off", "aria-invalid": isFaulty, oninput });
  const right = h("input", { type: "checkbox", name: `${id} ${name} right` });
  const confirming = isFaulty && isOpen && may_keep.includes(name) && h("label.check", right, t("This value is right"));
  const element = h("div", { role: "group", "aria-label": name }, h("label.field", name, input, fault && h("span.fault", fromServer(fault))), confirming);
  return { name, input, element, isChanged, isKept: () => right.checked && !isChanged() };
}

/** Personal data that is hidden stands in a field as a label, which can be left there or moved to another field. */
function hiddenValues() {
  const labels = new Map();
  const labelOf = (pseudonym) => labels.get(pseudonym) ?? labels.set(pseudonym, t("[hidden {number}]", { number: labels.size + 1 })).get(pseudonym);
  return {
    label: (text) => text.replace(PSEUDONYM, labelOf),
    unlabel: (text) => [...labels].reduce((result, [pseudonym, label]) => result.replaceAll(label, pseudonym), text),
  };
}
