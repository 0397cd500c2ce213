// The changes to someone's documents that have put answers out of date, with who was told what.
import { get, queryString, send } from "../../api.js";
import { announce, fill, h } from "../../dom.js";
import { t } from "../../language.js";
import { growing } from "../../paging.js";
import { button, empty, facts, failure, loadInto, may, person, select, when } from "../../parts.js";
import { compared, reasonText, side, verdictBadge } from "../../reading/edits.js";
import { heading } from "../../reading/passages.js";
import { historyAddress } from "../../reading/reader.js";
import { recount } from "../../tabs.js";
import { questionLink } from "../audit.js";

export const outOfDate = {
  name: "out-of-date",
  label: () => t("Out of date"),
  isFor: (me) => me.owns.length > 0 || may(me, "auditor"),
  count: async () => (await get("changes", { verdict: "wrong", limit: 0 })).total,
  draw,
};

function draw(me, { verdict, with_read }) {
  const [filters, results] = [{ verdict, with_read }, h("div")];
  const change = (values) => {
    history.replaceState(history.state, "", `#/manage/out-of-date${queryString(Object.assign(filters, values))}`);
    loadInto(results, () => list(me, filters));
  };
  const kinds = [["", t("Wrong and merely old")], ["wrong", t("Only wrong")], ["old", t("Only merely old")]];
  const read = h("input", { type: "checkbox", checked: Boolean(with_read), onchange: () => change({ with_read: read.checked }) });
  loadInto(results, () => list(me, filters));
  return [h("div.filters", select(t("Show"), kinds, verdict ?? "", (value) => change({ verdict: value })), h("label.check", read, t("Also those marked as read"))), results];
}

async function list(me, filters) {
  const { changes, total } = await get("changes", filters);
  if (!total) return empty("check", t("Nothing new is out of date"), t("When an edit changes what somebody was told, you see it here, and they get a notice."));
  // A change that is marked as read keeps its card, but leaves the server's list.
  const place = { marked: 0 };
  const cards = (some) => some.map((each) => card(me, each, place));
  const next = async (count) => cards((await get("changes", { ...filters, offset: count - (filters.with_read ? 0 : place.marked) })).changes);
  return growing("ul.stack", cards(changes), total, next);
}

function card(me, change, place) {
  const name = h("h2", h("a", { href: historyAddress(change) }, change.display_document));
  const head = h("header", h("div.spread", name, verdictBadge(change.verdict)), facts(heading({ display_heading: change.heading }), when(change.time)));
  const edit = change.edits && compared([t("They were told"), side(change.edits, "removed")], [t("Now"), side(change.edits, "added")]);
  const entries = (answers) => answers.map((each) => asked(me, each));
  const next = async (offset) => entries((await get(`changes/${change.id}/answers`, { offset })).answers);
  const answers = h("div", h("h3.label", t("{count} answer|{count} answers", { count: change.total })), growing("ul.lines", entries(change.answers), change.total, next));
  const mayMark = may(me, "admin") || me.owns.includes(change.document.split("/")[0]);
  return h("li.card.stack.told", head, h("p", reasonText(change.reason)), edit, answers, mayMark && marker(change, place));
}

function asked(me, answer) {
  return h("li", h("div", { dir: "auto" }, questionLink(me, answer)), facts(person(answer.user), when(answer.time), answer.notified && t("Has a notice")));
}

function marker(change, place) {
  const trouble = h("div");
  const label = () => (change.read ? t("Mark as unread") : t("Mark as read"));
  const control = button("small", label(), async () => {
    const read = !change.read;
    try {
      await send("POST", "changes/read", { changes: [change.id], read });
    } catch (error) {
      return fill(trouble, failure(error));
    }
    if (change.read !== read) place.marked += read ? 1 : -1;
    change.read = read;
    fill(trouble);
    fill(control, label());
    if (read) announce(t("Marked as read."));
    recount();
  });
  return [h("div.row", control), trouble];
}
