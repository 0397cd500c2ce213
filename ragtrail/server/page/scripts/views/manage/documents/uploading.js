// Sending files to a source, one after another, each with its outcome.
import { Failure, queryString, send } from "../../../api.js";
import { fill, h, openDialog } from "../../../dom.js";
import { readerNames } from "../../../labels.js";
import { t } from "../../../language.js";
import { fromServer } from "../../../messages.js";
import { button, failure, iconButton, notice, select } from "../../../parts.js";
import { recount } from "../../../tabs.js";

const NAME_IS_TAKEN = 409;

export const suffixOf = (name) => name.match(/\.[^./]+$/)?.[0].toLowerCase() ?? "";

/** A server that refuses a large body closes the connection, which would look like a fault of the network. */
export async function upload(source, name, file, replace) {
  if (file.size > source.largest_upload) throw new Failure(422, `The file is larger than ${source.largest_upload / 1e6} MB.`);
  return send("PUT", `document/file${queryString({ name, replace })}`, file);
}

export function outcome({ document, synced, kept_as }) {
  const kept = kept_as && h("p", t("The former file is kept in the source's folder."));
  if (!synced) return notice("warning", [h("p", t("The file is stored, but its source could not be brought up to date. Please tell the operator.")), kept]);
  if (!document) return notice("warning", [h("p", t("The file is stored, but is not among the documents that you may read.")), kept]);
  if (document.problem) return notice("warning", [h("p", t("The file is stored, but could not be read in full.")), h("p", fromServer(document.problem)), kept]);
  const said = document.retired ? t("The file is stored, and stays retired.") : t("The file is now used in answers.");
  return notice("good", [h("p", said), h("p", t("Readers: {names}", { names: readerNames(document.readers) })), kept], "check");
}

export function openUpload(sources, preferred, onStored) {
  let source = sources.find(({ name }) => name === preferred) ?? sources[0];
  const choose = (chosen) => (source = sources.find(({ name }) => name === chosen));
  const folder = h("input", { name: "folder", autocomplete: "off" });
  const [files, outcomes] = [h("input", { type: "file", multiple: true, required: true }), h("ul.stack", { role: "list", "aria-live": "polite" })];
  const onsubmit = async (event) => {
    event.preventDefault();
    const [to, place] = [source, [source.name, ...folder.value.split("/").map((each) => each.trim())].filter(Boolean).join("/")];
    const waiting = [...files.files].map((file) => [file, h("div", h("p.muted", t("Waiting for a turn")))]);
    outcomes.prepend(...waiting.map(([file, status]) => h("li", h("strong", file.name), status)));
    files.value = "";
    for (const [file, status] of waiting) await store(to, `${place}/${file.name}`, file, status, onStored);
  };
  const form = h(
    "form.stack",
    { onsubmit },
    sources.length > 1 && h("label.field", t("Source"), select(t("Source"), sources.map(({ name }) => [name, name]), source.name, choose)),
    h("label.field", t("Folder (optional)"), folder, h("span.muted.fine", t("The folder can decide who may read a file."))),
    h("label.field", t("Files"), files),
    h("div.row", h("button.primary", t("Upload"))),
  );
  const head = h("header.spread", h("h2", { id: "upload-title" }, t("Upload files")), iconButton("close", t("Close"), () => dialog.close()));
  const dialog = openDialog(h("dialog.sheet.upload", { "aria-labelledby": "upload-title" }, h("div.stack", head, form, outcomes)));
}

async function store(source, name, file, status, onStored, replace = false) {
  fill(status, h("p.progress", t("Uploading and reading…")));
  try {
    fill(status, outcome(await upload(source, name, file, replace)));
    recount();
    onStored();
  } catch (error) {
    const again = (replacing) => () => store(source, name, file, status, onStored, replacing);
    const taken = [h("p", t("There is a file of that name already.")), !replace && button("small", t("Replace it"), again(true))];
    fill(status, error.status === NAME_IS_TAKEN ? notice("warning", taken) : failure(error, again(replace)));
  }
  status.scrollIntoView({ block: "nearest" });
}
