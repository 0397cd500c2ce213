// Where the reader was: the view that they came from, how far they had scrolled, and what they had typed.
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { t } from "./language.js";

const main = document.getElementById("view");
const places = new Map(); // by address
let waiting = null;

history.scrollRestoration = "manual";

export const forgetPlaces = () => places.clear();

/** Call this when the address has changed, before the new view is drawn. It gives the place to return to, if any. */
export function leave({ oldURL }) {
  const from = oldURL ? new URL(oldURL).hash : "";
  const link = document.activeElement?.closest("#view a")?.getAttribute("href");
  places.set(from, { top: scrollY, link });
  waiting?.disconnect();
  if (history.state) return places.get(location.hash);
  if (from.startsWith("#/")) history.replaceState({ from }, "");
}

export function returnTo({ top, link }) {
  onceLoaded(() => {
    scrollTo(0, top);
    [...main.querySelectorAll("a")].find((each) => each.getAttribute("href") === link)?.focus({ preventScroll: true });
  });
}

function onceLoaded(act) {
  const observer = new MutationObserver(attempt);
  function attempt() {
    if (main.querySelector("[aria-busy]")) return;
    observer.disconnect();
    requestAnimationFrame(act);
  }
  waiting?.disconnect();
  (waiting = observer).observe(main, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
  attempt();
}

/** A field is known by its name, and by its position among those of that name. */
function fields() {
  const seen = new Map();
  return [...main.querySelectorAll("textarea, input:not([type=checkbox], [type=radio], [type=file])")].map((field) => {
    seen.set(field.name, (seen.get(field.name) ?? 0) + 1);
    return [`${seen.get(field.name)} ${field.name}`, field];
  });
}

/** Draw the same view again, and put back what was typed. A field that now starts from another value is another's. */
export function keepingTyped(redraw) {
  const [before, top] = [new Map(fields()), scrollY];
  redraw();
  onceLoaded(() => {
    for (const [key, field] of fields()) {
      const old = before.get(key);
      if (!old || old.value === old.defaultValue || old.defaultValue !== field.defaultValue) continue;
      field.value = old.value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    scrollTo(0, top);
  });
}

/** A link to the view that led here. Where none did, as from a bookmark, it leads to `href`. */
export function backLink(href, label) {
  const from = history.state?.from;
  if (!from) return h("a.back", { href }, icon("back"), label);
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.back();
  };
  const words = /^#\/ask\b/.test(from) ? t("Back to the conversation") : from.split("?")[0] === href ? label : t("Back");
  return h("a.back", { href: from, onclick }, icon("back"), words);
}
