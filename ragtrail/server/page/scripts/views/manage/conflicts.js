// Pairs of statements that disagree. An owner marks one as superseded, or says that both hold.
import { get, send } from "../../api.js";
import { announce, fill, h } from "../../dom.js";
import { icon } from "../../icons.js";
import { t } from "../../language.js";
import { badge, button, empty, failure, loadInto, notice, person, select, when } from "../../parts.js";
import { drawDocument } from "../../reading/markdown.js";
import { passageButton } from "../../reading/passages.js";
import { recount } from "../../tabs.js";

const PAGE = 25;
const list = (query) => get("conflicts", { mine: true, wait: "false", ...query });

export const conflicts = {
  name: "conflicts",
  label: () => t("Conflicts"),
  count: async () => (await list({ limit: 0 })).total,
  draw(me, query) {
    const place = h("div.stack", { tabindex: -1 });
    let [decided, limit] = [query.show === "decided", PAGE];
    const reload = (wait = "false") => loadInto(place, async () => drawList(await list({ decided, limit, wait })));

    function drawList({ conflicts: found, total, uncompared }) {
      const waiting = t("{count} changed document has not been compared yet.|{count} changed documents have not been compared yet.", { count: uncompared });
      const more = () => ((limit = Math.min(limit + PAGE, 1000)), reload());
      return [
        uncompared && notice("plain", [h("p", waiting), button("small", t("Compare now"), () => (fill(place), reload("true").then(recount)))]),
        found.map((conflict) => card(me, conflict, () => reload().then(() => place.focus()))),
        found.length < total && button("small", t("Show more"), more),
        !total && (decided ? empty("check", t("Nothing decided yet"), t("The conflicts that you decide are listed here, and can be undone.")) : !uncompared && empty("check", t("No conflicts found"), t("When two documents say different things about one matter, they appear here."))),
      ];
    }

    function choose(value) {
      [decided, limit] = [value === "decided", PAGE];
      history.replaceState(history.state, "", `#/manage/conflicts${decided ? "?show=decided" : ""}`);
      reload();
    }

    reload();
    const choices = [["open", t("To decide")], ["decided", t("Already decided")]];
    return h("div.stack", h("div.filters", select(t("Which conflicts"), choices, decided ? "decided" : "open", choose)), place);
  },
};

function card(me, conflict, changed) {
  const trouble = h("div");
  async function decide(action, said, body = {}) {
    try {
      await send("POST", `conflicts/${conflict.id}/${action}`, body);
    } catch (error) {
      return fill(trouble, failure(error));
    }
    announce(said);
    recount();
    changed();
  }

  const { passages, state } = conflict;
  const title = { figure: t("These give different figures"), opposite: t("These say the opposite"), other: t("These say different things") };
  const supersede = (passage) => decide("supersede", t("Marked as superseded."), { side: passage.side });
  const mayUndo = passages.some((each) => each.may_decide && (each.superseded || state === "dismissed"));
  const actions = state === "open"
    ? [button("small", t("Both are right"), () => decide("dismiss", t("Both stay in answers."))), h("span.muted", t("A superseded sentence is no longer found or quoted. The file is not changed."))]
    : [state === "dismissed" && badge("plain", t("Both are right")), mayUndo && button("small", t("Undo"), () => decide("reopen", t("The conflict is open again.")))];
  const sides = passages.map((passage) => side(me, passage, state === "open" && supersede));
  return h("article.card.stack.conflict", h("div.spread", h("h2", title[conflict.difference]), h("span.muted", when(conflict.changed))), h("div.conflict-sides", sides), h("div.row", actions), trouble);
}

function side(me, passage, supersede) {
  const opener = passageButton(me, { ...passage, start: passage.statement_start, end: passage.statement_end }, { spec: "passage-head", symbol: icon("document") });
  const action = passage.may_decide
    ? button("small", t("Mark as superseded"), () => supersede(passage))
    : h("span.muted", t("Only {name} or an admin can mark this one.", { name: person(passage.owner) }));
  const text = h("div.prose", { dir: "auto" }, drawDocument(passage.statement, []));
  return h("section", opener, text, h("div.row", supersede && action, passage.superseded && badge("warning", t("No longer quoted"))));
}
