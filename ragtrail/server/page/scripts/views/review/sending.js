// Sends a decision. One that takes a row out of its table is held back by the server until the reviewer agrees.
import { send } from "../../api.js";
import { h, openDialog } from "../../dom.js";
import { t } from "../../language.js";
import { button, facts } from "../../parts.js";
import { steady } from "../../steady.js";
import { FINAL, valueList } from "./values.js";

const HELD_BACK = 409;

/** Gives the outcome, or null if the reviewer thought better of it. */
export async function sendDecision(id, decision) {
  const post = (more) => send("POST", `review/${encodeURIComponent(id)}`, { ...decision, ...more });
  try {
    return await post();
  } catch (error) {
    if (error.status !== HELD_BACK) throw error;
  }
  const { takes_out } = await post({ dry_run: true });
  return !takes_out.length || (await agrees(takes_out, decision.action)) ? post({ confirm: takes_out.length > 0 }) : null;
}

function agrees(rows, action) {
  const why = action === "undo" ? t("It will wait for review again.") : t("It has the same key as this record, and other values. Both will wait for review until someone chooses between them.");
  const choices = [button("", t("Cancel"), () => dialog.close(), { autofocus: true }), button("danger", t("Take it out"), () => dialog.close("yes"), FINAL)];
  const lost = rows.map((row) => h("div.side.stack", valueList(row.display), facts(row.document)));
  const title = h("h2", { id: "loss-title" }, t("This takes a row out of the table"));
  const dialog = openDialog(h("dialog.sheet.loss", { "aria-labelledby": "loss-title" }, h("div.stack", title, lost, h("p", why), steady(h("div.row", choices)))));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}
