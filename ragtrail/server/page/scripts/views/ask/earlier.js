// The list of earlier conversations.
import { get, send } from "../../api.js";
import { announce, fill, h, openDialog } from "../../dom.js";
import { t } from "../../language.js";
import { button, failure, iconButton, loaded, when } from "../../parts.js";
import { steady } from "../../steady.js";
import { desk } from "./conversation.js";

/** `onChange(id, isRemoved)` hears of a conversation that was removed or brought back. */
export async function sessionList(onChange) {
  const sessions = (await get("sessions", { with_expired: true })).sessions.filter((each) => each.turns);
  if (!sessions.length) return h("p.muted.fine", t("Your conversations will be listed here."));
  return steady(h("ul.sessions", { role: "list" }, sessions.map((each) => entry(each, onChange))));
}

function entry({ id, title, used }, onChange) {
  const [item, name] = [h("li"), title || t("Untitled")];
  const listed = () => [
    h("a", { href: `#/ask/${id}`, "aria-current": id === desk.open.session ? "true" : null }, h("span", name), when(used)),
    iconButton("close", t("Remove the conversation “{title}”", { title: name }), () => change(true), { "data-final": true }),
  ];
  const removed = () => h("div.spread.removed", h("span.muted", t("Removed")), button("small", t("Undo"), () => change(false), { "data-final": true }));

  async function change(isRemoved) {
    try {
      await (isRemoved ? send("DELETE", `sessions/${id}`) : send("POST", `sessions/${id}/restore`));
    } catch (error) {
      if (!isRemoved || error.status !== 404) return item.after(h("li", failure(error)));
    }
    onChange(id, isRemoved);
    fill(item, isRemoved ? removed() : listed()).querySelector("a, button").focus();
    announce(isRemoved ? t("The conversation is removed from this list. Its answers stay in your history.") : t("The conversation is back."));
  }
  return fill(item, listed());
}

export function openEarlier(onChange) {
  const head = h("header.spread", h("h2", { id: "earlier-title" }, t("Conversations")), iconButton("close", t("Close"), () => dialog.close()));
  const onclick = (event) => event.target.closest("a") && dialog.close();
  const dialog = openDialog(h("dialog.sheet", { "aria-labelledby": "earlier-title", onclick }, h("div.stack", head, loaded(() => sessionList(onChange)))));
}
