// Questions that got no good answer, grouped by meaning, each with the way to answer it.
import { get, send } from "../../../api.js";
import { announce, fill, h } from "../../../dom.js";
import { calendar, t } from "../../../language.js";
import { badge, button, empty, facts, failure, notice } from "../../../parts.js";
import { passageList } from "../../../reading/passages.js";
import { openEditor } from "./editor.js";
import { changed, PAGE, pagedList } from "./lists.js";

export const gaps = {
  name: "gaps",
  label: () => t("Gaps"),
  count: async () => (await get("gaps", { limit: 0, wait: "false" })).total,
  draw(me) {
    const above = h("div");
    const [place, reload] = pagedList(async (offset) => {
      const found = await get("gaps", { limit: PAGE, offset, wait: "false" });
      if (!found.complete && !above.firstChild) groupTheRest();
      const nothing = empty("check", t("No gaps"), t("Questions that get no answer, or a bad rating, gather here."));
      return { cards: found.gaps.map((gap) => card(me, gap, () => changed(place, reload))), total: found.total, nothing };
    });
    async function groupTheRest() {
      fill(above, notice("plain", t("New questions are being grouped. The list will follow.")));
      try {
        await get("gaps", { limit: 0 });
      } catch (error) {
        return fill(above, failure(error));
      }
      await changed(place, reload);
      fill(above);
    }
    return h("div.stack", h("p.muted", t("What people asked without getting a good answer, the most asked first. Their names are not shown.")), above, place);
  },
};

function card(me, gap, onChange) {
  const [[first, ...others], trouble, bad] = [gap.questions, h("div"), gap.count - gap.unanswered];
  const about = facts(
    gap.unanswered > 0 && t("{count} unanswered", { count: gap.unanswered }),
    bad > 0 && t("{count} rated not helpful", { count: bad }),
    t("Last asked {day}", { day: calendar(gap.last_asked, { dateStyle: "medium" }) }),
  );
  const answer = () => openEditor(me, t("Answer this question"), { question: first, documents: gap.closest, gap: gap.id }, onChange);
  const dismiss = async () => {
    try {
      await send("DELETE", `gaps/${gap.id}`);
    } catch (error) {
      return fill(trouble, failure(error));
    }
    announce(t("The gap is dismissed."));
    onChange();
  };
  const closest = gap.closest.length > 0 && h("details.closest", h("summary", t("Closest passages")), passageList(me, gap.closest, t("Closest passages"), first));
  return h(
    "section.card.stack.gap",
    { "aria-label": first },
    h("header.spread", h("div", h("h2", { dir: "auto" }, first), about), badge("warning", t("Asked once|Asked {count} times", { count: gap.count }))),
    others.length > 0 && h("div", h("h3.label", t("Also asked as")), h("ul.wordings", others.map((each) => h("li", { dir: "auto" }, each)))),
    closest,
    h("div.row", button("primary", t("Write the answer"), answer), button("quiet", t("Dismiss"), dismiss, { title: t("It comes back if somebody asks again.") })),
    trouble,
  );
}
