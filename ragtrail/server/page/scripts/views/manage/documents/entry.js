// One document in the list, which can be retired, used again or replaced.
import { send } from "../../../api.js";
import { announce, fill, h, openDialog } from "../../../dom.js";
import { readerNames } from "../../../labels.js";
import { age, t } from "../../../language.js";
import { fromServer } from "../../../messages.js";
import { badge, button, facts, failure, notice, when } from "../../../parts.js";
import { historyAddress, keyOf } from "../../../reading/reader.js";
import { recount } from "../../../tabs.js";
import { outcome, suffixOf, upload } from "./uploading.js";

export function entry(me, file, source) {
  const [item, status] = [h("li.stack"), h("div")];
  /** `work` promises the document as it is afterwards, and what to say. */
  async function act(work) {
    if (item.ariaBusy) return;
    item.ariaBusy = "true";
    fill(status, h("p.progress", t("Working…")));
    const [after, said] = await work().catch((error) => [null, failure(error)]);
    item.ariaBusy = null;
    file = after ?? file;
    fill(status, said);
    draw();
    item.querySelector("button").focus();
    announce(status.textContent);
    recount();
  }
  const retire = (undo) => act(async () => {
    const after = await send("POST", "document/retire", { name: keyOf(file), undo });
    return [after, notice("good", undo ? t("It is used in answers again.") : t("It is no longer used in answers."), "check")];
  });
  const replace = (chosen) => act(async () => {
    if (suffixOf(chosen.name) !== suffixOf(file.document)) return [null, notice("bad", t("Choose a file of the same type ({type}), or upload this one as a new file and retire the old one.", { type: suffixOf(file.document) }))];
    const done = await upload(source, keyOf(file), chosen, true);
    return [done.document, outcome(done)];
  });
  function draw() {
    const toggle = file.retired ? button("small", t("Use again"), () => retire(true)) : button("small", t("Retire"), () => confirmRetiring(file, () => retire(false)), { "aria-haspopup": "dialog" });
    const actions = h("div.row", { role: "group", "aria-label": file.display_document }, file.replaceable && chooser(replace), toggle);
    return fill(item, h("div.spread", description(file), actions), file.problem && notice("warning", fromServer(file.problem)), status);
  }
  return draw();
}

function description(file) {
  const badges = [
    file.retired && badge("plain", t("Retired")),
    !file.version && badge("bad", t("Not readable")),
    file.held && badge("warning", t("Held to narrower readers")),
    file.wrong_answers > 0 && badge("bad", t("{count} wrong answer|{count} wrong answers", { count: file.wrong_answers })),
  ];
  const about = facts(
    t("Readers: {names}", { names: readerNames(file.readers) }),
    file.has_rights && t("As far as the source's own permissions allow"),
    file.modified && when(file.modified, t("Modified {age}", { age: age(file.modified) })),
    file.cited_by ? t("Cited by {count} answer|Cited by {count} answers", { count: file.cited_by }) : t("Never cited"),
  );
  return h("div", h("div.row", h("a", { href: historyAddress(file) }, h("strong", file.display_document)), badges), about);
}

function chooser(onChosen) {
  const input = h("input", { type: "file", hidden: true, onchange: () => input.files[0] && onChosen(input.files[0]) });
  return [button("small", t("Replace…"), () => input.click()), input];
}

function confirmRetiring(file, retire) {
  const confirm = button("primary", t("Retire"), () => (dialog.close(), retire()));
  const content = [
    h("h2", { id: "retire-title" }, t("Retire {document}?", { document: file.display_document })),
    h("p", t("It will be left out of searches, answers and tables. The file stays where it is, and you can undo this.")),
    file.cited_by > 0 && h("p", t("People whose answers relied on it will get a notice.")),
    h("div.row", confirm, button("", t("Cancel"), () => dialog.close(), { autofocus: true })),
  ];
  const dialog = openDialog(h("dialog.sheet", { "aria-labelledby": "retire-title" }, h("div.stack", content)));
}
