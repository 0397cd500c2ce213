// A conversation, beside the list of earlier ones.
import { answerParts, rating, spoken } from "../reading/answer.js";
import { ask, get, send } from "../api.js";
import { announce, fill, h, openDialog } from "../dom.js";
import { icon } from "../icons.js";
import { stepName } from "../labels.js";
import { t } from "../language.js";
import { masked } from "../reading/markdown.js";
import { button, facts, failure, iconButton, loaded, loadInto, notice, when } from "../parts.js";
import { steady } from "../steady.js";

// These outlive the view, so that a draft or a question under way survives a look at another tab.
let [owner, draft, underWay, onScreen] = [null, "", null, null];

export function askView(me, session) {
  if (owner !== `${me.tenant}/${me.user}`) [owner, draft, underWay] = [`${me.tenant}/${me.user}`, "", null];
  const view = { me, session, turns: h("div.turns"), earlier: h("div"), onHand: h("div") };
  onScreen = view;
  const history = button("small.quiet", [icon("clock"), t("Earlier")], () => openEarlier(view), { "aria-haspopup": "dialog" });
  const side = h("aside.earlier", { "aria-label": t("Conversations") }, newConversation(""), h("h2.label", t("Earlier")), view.earlier);
  const talk = h("div.talk", h("h1.unseen", t("Ask")), h("div.talk-tools.spread", history, newConversation("small.quiet")), view.turns, view.onHand, composer(view));
  loadInto(view.earlier, () => sessionList(view));
  if (session) loadInto(view.turns, () => pastTurns(view)).then(() => showLast(view));
  else fill(view.turns, welcome());
  if (underWay && underWay.session === session) showProgress(view);
  return h("div.ask", side, talk);
}

function newConversation(look) {
  // Following a link to the present address would do nothing, and the first question may have failed there.
  const onclick = () => location.hash === "#/ask" && dispatchEvent(new Event("hashchange"));
  return h(`a.button.${look}`, { href: "#/ask", onclick }, icon("plus"), t("New conversation"));
}

function welcome() {
  const sources = loaded(async () => {
    const readable = (await get("sources")).sources.filter((source) => source.documents);
    if (!readable.length) return notice("plain", t("There are no documents yet that you may read."));
    const count = (source) => t("{count} document|{count} documents", { count: source.documents });
    return h("ul.shelf", { role: "list" }, readable.map((source) => h("li", h("strong", source.name), facts(source.description, count(source)))));
  });
  const lead = t("Answers come only from documents that you may read, and each one shows where it came from.");
  return h("div.welcome", h("h2", t("What would you like to know?")), h("p.muted", lead), sources);
}

async function pastTurns(view) {
  try {
    const { turns } = await get(`sessions/${view.session}`);
    return turns.map((record) => turn(record.question, reply(view.me, record)));
  } catch (error) {
    if (error.status !== 404) throw error;
    view.session = undefined;
    return h("div.welcome", notice("plain", t("That conversation has ended. A question here starts a new one.")));
  }
}

function turn(question, content) {
  return h("section.turn", question && h("h2.question", { dir: "auto" }, masked(question)), h("div.reply", content));
}

function reply(me, record) {
  const [ratings, below] = rating(me, record);
  const trail = h("a.button.quiet.small", { href: `#/audit/${record.id}` }, icon("audit"), t("Trail"));
  const copy = navigator.clipboard && record.answer && iconButton("copy", t("Copy"), (event) => copyAnswer(record, event.currentTarget));
  return [answerParts(me, record), h("div.row.reply-tools", record.question !== null && ratings, copy, trail), below];
}

async function copyAnswer({ answer, citations }, control) {
  const sources = citations.map((each, index) => `[${each.citation ?? index + 1}] ${each.url ?? each.display_document ?? each.document}`);
  await navigator.clipboard.writeText([answer, "", ...sources].join("\n").trim());
  announce(t("Copied."));
  fill(control, icon("check"));
  setTimeout(() => fill(control, icon("copy")), 1500);
}

function composer(view) {
  const oninput = () => (draft = view.input.value);
  const onkeydown = (event) => {
    // Safari ends a composition before the Enter that confirms it arrives; only its key code gives it away.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    onsubmit(event);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const question = view.input.value.trim();
    if (!question || (underWay && underWay.session === view.session)) return;
    draft = view.input.value = "";
    pose(view, question);
  };
  const words = { "aria-label": t("Your question"), placeholder: t("Ask a question") };
  view.input = h("textarea", { ...words, rows: 1, enterkeyhint: "send", dir: "auto", oninput, onkeydown }, draft);
  const submit = h("button.primary.square", { "aria-label": t("Send") }, icon("send"));
  return h("form.composer", { onsubmit }, h("div", view.input, submit));
}

async function pose(view, question) {
  const asking = { question, session: view.session, step: null };
  // The reader may have left this view and come back to a new drawing of it.
  const present = () => (underWay === asking && onScreen.session === asking.session && onScreen.turns.isConnected ? onScreen : null);
  underWay = asking;
  showProgress(view);
  try {
    const record = await ask({ question, ...(view.session ? { session: view.session } : { new_session: true }) }, (step) => {
      asking.step = step;
      if (present()) showStep(present());
    });
    if (present()) showAnswer(present(), question, record);
    if (onScreen.earlier.isConnected) loadInto(onScreen.earlier, () => sessionList(onScreen));
  } catch (error) {
    if (underWay === asking && (error.status === 401 || !present())) draft ||= question;
    if (present()) showFailure(present(), question, error);
  }
  if (underWay === asking) underWay = null;
}

function showProgress(view) {
  view.turns.querySelector(".welcome")?.remove();
  view.progress = h("p.progress", { role: "status" });
  fill(view.onHand, turn(underWay.question, view.progress));
  showStep(view);
  view.progress.scrollIntoView({ block: "center" });
}

function showStep(view) {
  fill(view.progress, `${underWay.step ? stepName(underWay.step) : t("Waiting for a turn")}…`);
}

function showAnswer(view, question, record) {
  fill(view.onHand);
  view.turns.append(turn(question, reply(view.me, record)));
  view.session = record.session ?? undefined;
  if (view.session) history.replaceState(history.state, "", `#/ask/${view.session}`);
  announce(spoken(record));
  showLast(view);
}

function showFailure(view, question, error) {
  const again = () => {
    view.input.focus();
    pose(view, question);
  };
  if (error.status === 404) {
    view.session = undefined;
    fill(view.onHand, notice("plain", t("That conversation has ended. A question here starts a new one.")));
  } else fill(view.onHand, turn(question, failure(error, again)));
  if ([404, 413, 422].includes(error.status)) draft = view.input.value ||= question;
  view.onHand.lastChild.lastChild.scrollIntoView({ block: "center" });
}

function showLast(view) {
  view.turns.querySelector(".turn:last-child:not(:first-child)")?.scrollIntoView({ block: "start" });
}

async function sessionList(view) {
  const sessions = (await get("sessions")).sessions.filter((each) => each.turns);
  if (!sessions.length) return h("p.muted.fine", t("Your conversations will be listed here."));
  return steady(h("ul.sessions", { role: "list" }, sessions.map((each) => sessionEntry(view, each))));
}

function sessionEntry(view, { id, title, used }) {
  const name = title || t("Untitled");
  const link = h("a", { href: `#/ask/${id}`, "aria-current": id === view.session ? "true" : null }, h("span", masked(name)), when(used));
  const end = async () => {
    try {
      await send("DELETE", `sessions/${id}`);
    } catch (error) {
      if (error.status !== 404) return entry.after(h("li", failure(error)));
    }
    announce(t("The conversation has ended. Its answers stay in the audit."));
    if (id === view.session) location.hash = "#/ask";
    (entry.nextSibling?.querySelector("a") ?? view.input).focus();
    entry.remove();
  };
  const entry = h("li", link, iconButton("close", t("End the conversation “{title}”", { title: name }), end, { "data-final": true }));
  return entry;
}

function openEarlier(view) {
  const head = h("header.spread", h("h2", { id: "earlier-title" }, t("Conversations")), iconButton("close", t("Close"), () => dialog.close()));
  const onclick = (event) => event.target.closest("a") && dialog.close();
  const dialog = openDialog(h("dialog.sheet", { "aria-labelledby": "earlier-title", onclick }, h("div.stack", head, loaded(() => sessionList(view)))));
}
