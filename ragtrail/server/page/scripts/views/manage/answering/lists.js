// What the lists of gaps, ratings and verified answers share: filters that live in the address, and paging.
import { queryString } from "../../../api.js";
import { fill, h } from "../../../dom.js";
import { icon } from "../../../icons.js";
import { t } from "../../../language.js";
import { button, loadInto } from "../../../parts.js";
import { recount } from "../../../tabs.js";

const TYPING_PAUSE = 300;
export const PAGE = 20;

/** `load(offset)` promises `{cards, total, nothing}`. Returns the list's place, and a function that loads it afresh. */
export function pagedList(load) {
  const place = h("div.owner-list", { tabindex: -1 });
  const from = async (offset) => {
    const { cards, total, nothing } = await load(offset);
    if (!cards.length) return offset === 0 && nothing;
    const rest = h("div.stack");
    const more = () => loadInto(fill(rest), () => from(offset + PAGE)).then(() => rest.querySelector("button")?.focus());
    return h("div.stack", cards, offset + PAGE < total && fill(rest, button("more", t("Show more"), more)));
  };
  const reload = () => loadInto(place, () => from(0));
  reload();
  return [place, reload];
}

/** After a change, the card that had the focus may be gone. */
export async function changed(place, reload) {
  recount();
  await reload();
  if (!document.querySelector("dialog[open]")) place.focus({ preventScroll: true });
}

/** A search field and some boxes to tick, each given as [name, label]. They change `filters`, then call `reload`. */
export function filterBar(tab, filters, reload, label, boxes, ...more) {
  let timer;
  const change = (values) => {
    if (!bar.isConnected) return;
    history.replaceState(history.state, "", `#/manage/${tab}${queryString(Object.assign(filters, values))}`);
    reload();
  };
  const typed = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(() => change({ text: event.target.value.trim() }), TYPING_PAUSE);
  };
  const words = h("input", { type: "search", maxlength: 200, value: filters.text, placeholder: label, "aria-label": label, oninput: typed, oncompositionend: typed });
  const ticks = boxes.map(([name, text]) => {
    return h("label.check", h("input", { type: "checkbox", checked: Boolean(filters[name]), onchange: (event) => change({ [name]: event.target.checked }) }), text);
  });
  const bar = h("div.filters", { role: "search" }, h("div.searching", icon("search"), words), ticks, more);
  return bar;
}
