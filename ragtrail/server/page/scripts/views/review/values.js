// A record's values, and the button that opens the place where its document writes them.
import { h } from "../../dom.js";
import { icon } from "../../icons.js";
import { t } from "../../language.js";
import { button, may } from "../../parts.js";
import { hasPseudonyms } from "../../reading/pseudonyms.js";
import { nameOf, openDocument } from "../../reading/reader.js";

export const FINAL = { "data-final": true };

export const plain = (value) => String(value ?? "");

export function shown(value) {
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  return plain(value) || h("span.muted", "—");
}

/** The fields that are `marked` stand out. */
export function valueList(values, marked = []) {
  const entry = ([name, value]) => h("div", h("dt", name), h("dd", marked.includes(name) ? h("mark", shown(value)) : shown(value)));
  return h("dl.values", Object.entries(values).map(entry));
}

/** A row's value, after what it has replaced if a reviewer set it. */
export function cell(row, name) {
  if (row.corrected.includes(name)) return [row.written[name] && h("del", row.written[name]), h("ins", shown(row.display[name]))];
  return [shown(row.display[name]), row.confirmed.includes(name) && h("span.confirmed", { title: t("Confirmed as right") }, icon("check"), h("span.unseen", t("Confirmed as right")))];
}

export const origin = (me, passage) => button("small.origin-link", [icon("document"), h("span", nameOf(passage))], () => openDocument(me, passage));

export function revealButton(me, content, reveal) {
  const hides = may(me, "pii-reader") && hasPseudonyms(JSON.stringify(content));
  return hides && button("", [icon("eye"), t("Reveal personal data")], reveal, { title: t("This is recorded in the audit log.") });
}
