// The dialog in which an owner writes a verified answer, or confirms one.
import { get, send } from "../../../api.js";
import { announce, fill, h, openDialog } from "../../../dom.js";
import { t } from "../../../language.js";
import { button, failure, iconButton, may } from "../../../parts.js";

const LONGEST = 2000;
const MOST_DOCUMENTS = 8;

export const mayVerifyFor = (me, source) => may(me, "admin") || me.owns.includes(source);
export const withoutMarks = (text) => (text ?? "").replace(/ ?\[\d{1,3}\]/g, "");

/**
 * `draft` has a `question`, perhaps an `answer`, the `documents` that it may rest on (likeliest first) or its `source`,
 * and the `id` of a verified answer or what a new one settles (`gap`, `corrects`).
 */
export function openEditor(me, title, draft, onSaved) {
  const question = h("textarea", { name: "question", rows: 2, required: true, maxlength: LONGEST, dir: "auto" });
  const answer = h("textarea", { name: "answer", rows: 5, required: true, maxlength: LONGEST, dir: "auto" });
  [question.defaultValue, answer.defaultValue] = [draft.question ?? "", draft.answer ?? ""];
  const [home, hint, trouble] = [h("select", { name: "home", required: true }), h("span.muted.fine"), h("div")];
  const save = h("button.primary", draft.id ? t("Confirm") : t("Save the answer"));
  const offer = homes(me, draft, home, hint, trouble);

  async function onsubmit(event) {
    event.preventDefault();
    if (save.disabled) return;
    save.disabled = true;
    const written = { question: question.value, answer: answer.value, ...JSON.parse(home.value) };
    try {
      await (draft.id ? send("POST", `verified/${draft.id}/confirm`, written) : send("POST", "verified", { ...written, gap: draft.gap, corrects: draft.corrects }));
    } catch (error) {
      save.disabled = false;
      return fill(trouble, failure(error));
    }
    dialog.close();
    announce(t("The verified answer is saved."));
    onSaved();
  }

  const form = h(
    "form.stack",
    { onsubmit, onchange: (event) => event.target !== home && offer(question.value, answer.value) },
    h("header.spread", h("h2", { id: "editor-title" }, title), iconButton("close", t("Close"), () => dialog.close())),
    h("label.field", t("Question"), question),
    h("label.field", t("Your answer"), answer),
    h("label.field", t("It belongs to"), home, hint),
    trouble,
    h("div.row", save, button("quiet", t("Cancel"), () => dialog.close())),
    h("p.muted.fine", t("It is given for other wordings of this question too, with your name. Those who asked before are told.")),
  );
  const dialog = openDialog(h("dialog.sheet.editor", { "aria-labelledby": "editor-title" }, h("div", form)));
  // A slip beside the dialog must not throw away what has been typed.
  dialog.addEventListener("click", (event) => event.target === dialog && answer.value !== answer.defaultValue && event.stopImmediatePropagation(), true);
  (draft.question ? answer : question).focus();
  offer(draft.question, draft.answer);
}

/** Fill the choice of documents and sources. The function returned adds the documents that are close to some words. */
function homes(me, draft, select, hint, trouble) {
  const documents = new Map();
  const [documentGroup, sourceGroup] = [h("optgroup", { label: t("A document") }), h("optgroup", { label: t("A whole source") })];
  const option = (home, label) => h("option", { value: JSON.stringify(home) }, label);
  const explain = () => fill(hint, select.value && (JSON.parse(select.value).document
    ? t("Only this document's readers get the answer. It is held back when the passage behind it changes.")
    : t("All readers of this source get the answer. It stays until you change or remove it.")));
  const add = (found) => {
    const chosen = select.value;
    for (const { document, display_document } of found) {
      if (documents.has(document) || !mayVerifyFor(me, document.split("/")[0])) continue;
      documents.set(document, documentGroup.appendChild(option({ document }, display_document ?? document)));
    }
    select.value = chosen || (documents.values().next().value?.value ?? "");
    explain();
  };
  const addSource = (source) => sourceGroup.append(option({ source }, t("All readers of {source}", { source })));
  select.append(documentGroup, sourceGroup);
  select.addEventListener("change", explain);
  if (draft.source) addSource(draft.source);
  add(draft.documents ?? []);

  const sources = get("source-summaries").then(({ sources: all }) => {
    const [names, chosen] = [all.map((each) => each.name).filter((name) => mayVerifyFor(me, name)), select.value];
    names.filter((name) => name !== draft.source).forEach(addSource);
    select.value = chosen; // the widest circle of readers is never chosen unasked
    return names;
  });
  return async (question, answer) => {
    try {
      const names = await sources;
      if (!question?.trim()) return;
      const { hits } = await send("POST", "search", { question, also: answer?.trim() ? [answer] : [], sources: names, k: MOST_DOCUMENTS });
      add(hits);
    } catch (error) {
      fill(trouble, failure(error));
    }
  };
}
