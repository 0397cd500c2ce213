// A hidden personal value is shown as a label with its type, wherever a text holds one. dom.js sees to that.
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { personalDataName } from "../labels.js";
import { t } from "../language.js";

export const PSEUDONYM = /<(?<type>[A-Z][A-Z0-9_]{0,60})_(?<code>[a-z0-9]{6,64})>/;
const HIDDEN = new RegExp(`${PSEUDONYM.source}|<ERASED>`, "g");

const nameOf = (type) => (type ? personalDataName(type) : t("Erased"));

export const hasPseudonyms = (text) => PSEUDONYM.test(text ?? "");

/** For places that take no elements, such as a tooltip or the clipboard. */
export const unmarked = (text) => text.replace(HIDDEN, (_, type) => `[${nameOf(type)}]`);

/** Text as it is, but for pseudonyms, which become labels. The tooltip tells two values of one type apart. */
export function masked(text) {
  return text.split(HIDDEN).flatMap((piece, index, all) => {
    if (index % 3 !== 1) return index % 3 === 0 && piece ? [piece] : [];
    const title = piece ? t("Personal data, hidden ({code})", { code: all[index + 1] }) : null;
    return [h("span.pseudonym", { title }, icon("lock"), nameOf(piece))];
  });
}
