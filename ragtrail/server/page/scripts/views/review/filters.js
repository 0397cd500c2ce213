// The controls that narrow a table: words, conditions on its fields, and whether a reviewer has had a hand in a row.
import { fill, h } from "../../dom.js";
import { icon } from "../../icons.js";
import { t } from "../../language.js";
import { button, select } from "../../parts.js";

const TYPING_PAUSE = 300;

const comparisons = () => ({ "=": t("is"), "!=": t("is not"), "~": t("contains"), ">=": t("is at least"), "<=": t("is at most") });

export function filterBar(fields, wanted, change) {
  let timer;
  const typed = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(() => change({ text: event.target.value.trim() }), TYPING_PAUSE);
  };
  const words = h("input", { type: "search", value: wanted.text, maxlength: 200, placeholder: t("Search the rows"), "aria-label": t("Search the rows"), oninput: typed, oncompositionend: typed });
  const reviewed = h("input", { type: "checkbox", checked: Boolean(wanted.reviewed), onchange: () => change({ reviewed: reviewed.checked }) });
  const conditions = h("div.row.conditions");
  const form = conditionForm(fields, (condition) => setConditions([...new Set([...wanted.where, condition])]));
  const opener = button("", [icon("plus"), t("Filter")], toggle, { "aria-expanded": false });
  function toggle() {
    opener.setAttribute("aria-expanded", !(form.hidden = !form.hidden));
    if (!form.hidden) form.querySelector("select").focus();
  }
  function setConditions(where) {
    change({ where });
    drawConditions();
  }
  const remove = (condition) => (setConditions(wanted.where.filter((each) => each !== condition)), opener.focus());
  const drawConditions = () => fill(conditions, wanted.where.map((each) => button("small", [inWords(each), icon("close")], () => remove(each), { title: t("Remove this filter") })));
  drawConditions();
  return [h("div.filters.flush", { role: "search" }, h("div.searching", icon("search"), words), opener, h("label.check", reviewed, t("Reviewed rows only"))), form, conditions];
}

function conditionForm(fields, add) {
  const field = select(t("Field"), fields.map((name) => [name, name]), fields[0], () => {});
  const comparison = select(t("Comparison"), Object.entries(comparisons()), "=", () => {});
  const value = h("input", { name: "condition", placeholder: t("Value"), "aria-label": t("Value"), autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    add(field.value + comparison.value + value.value.trim());
    value.value = "";
  }
  return h("form.filters.flush", { hidden: true, onsubmit }, field, comparison, value, h("button", t("Add the filter")));
}

function inWords(condition) {
  const [, field, comparison, value] = condition.match(/^(.+?)(!=|<=|>=|[=~])(.*)$/) ?? [];
  return field ? `${field} ${comparisons()[comparison]} ${value || t("empty")}` : condition;
}
