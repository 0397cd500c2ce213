// A list that grows by a page at a time.
import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { button, failure } from "./parts.js";

/** `next(count)` promises the entries that follow the first `count`. The focus goes on with the first new one. */
export function growing(spec, entries, total, next) {
  const [list, trouble] = [h(spec, { role: "list" }, entries), h("div")];
  const more = button("small.more", t("Show more"), async () => {
    if (more.ariaBusy) return;
    more.ariaBusy = "true";
    try {
      const added = await next(list.children.length);
      list.append(...added);
      fill(trouble);
      added[0]?.setAttribute("tabindex", -1);
      added[0]?.focus();
      more.hidden = !added.length || list.children.length >= total;
    } catch (error) {
      fill(trouble, failure(error));
    }
    more.ariaBusy = null;
  }, { hidden: entries.length >= total });
  return h("div", list, trouble, more);
}
