// A conversation, beside the list of earlier ones.
import { answerParts, spoken } from "../../reading/answer.js";
import { get } from "../../api.js";
import { announce, fill, h } from "../../dom.js";
import { icon } from "../../icons.js";
import { stepName } from "../../labels.js";
import { t } from "../../language.js";
import { unmarked } from "../../reading/pseudonyms.js";
import { rating } from "../../reading/rating.js";
import { button, facts, failure, iconButton, loaded, loadInto, notice } from "../../parts.js";
import { noticeLine, noticesLink } from "../notices.js";
import { desk, open, pose, startAfresh } from "./conversation.js";
import { openEarlier, sessionList } from "./earlier.js";

let onScreen = null;

export function askView(me, session) {
  const view = (onScreen = { me, turns: h("div.turns"), earlier: h("div"), onHand: h("div") });
  const earlier = button("small.quiet", [icon("clock"), t("Earlier")], () => openEarlier(followList), { "aria-haspopup": "dialog" });
  const side = h("aside.earlier", { "aria-label": t("Conversations") }, newConversation(""), noticesLink(me, "quiet"), h("h2.label", t("Earlier")), view.earlier);
  const talk = open(me, session);
  // The outcome of a request changes what its conversation says.
  const notices = noticeLine(me, (added) => added.some((each) => each.tool) && view.talk.session && show(view, view.talk));
  const main = h("div.talk", h("h1.unseen", t("Ask")), h("div.talk-tools.spread", earlier, noticesLink(me, "small.quiet"), newConversation("small.quiet")), notices, view.turns, view.onHand, composer(view));
  loadInto(view.earlier, () => sessionList(followList));
  show(view, talk);
  return h("div.ask", side, main);
}

/** The reader may leave the view, or the conversation, before an answer comes. */
function show(view, talk) {
  const isShown = () => view === onScreen && view.talk === talk && view.turns.isConnected;
  view.talk = talk;
  talk.view = {
    progress: () => isShown() && showOnHand(view),
    answered(question, record) {
      if (isShown()) showAnswer(view, question, record);
      if (onScreen.earlier.isConnected) loadInto(onScreen.earlier, () => sessionList(followList));
    },
  };
  showAddress(talk);
  const past = talk.session ? h("div") : welcome();
  fill(view.turns, past);
  if (talk.session) loadInto(past, () => pastTurns(view)).then(() => showLast(view));
  view.drawn = null;
  showOnHand(view);
}

function showAddress({ session }) {
  history.replaceState(history.state, "", session ? `#/ask/${session}` : "#/ask");
}

function followList(session, isRemoved) {
  if (isRemoved && session === desk.open.session) show(onScreen, startAfresh());
  else if (!isRemoved && !desk.open.session && !desk.open.questions.length) show(onScreen, open(onScreen.me, session));
}

function newConversation(look) {
  const onclick = () => {
    startAfresh();
    // Following a link to the present address does nothing.
    if (location.hash === "#/ask") dispatchEvent(new Event("hashchange"));
  };
  return h(`a.button.${look}`, { href: "#/ask", onclick }, icon("plus"), t("New conversation"));
}

function welcome() {
  const sources = loaded(async () => {
    const readable = (await get("source-summaries")).sources.filter((source) => source.documents);
    if (!readable.length) return notice("plain", t("There are no documents yet that you may read."));
    const count = (source) => t("{count} document|{count} documents", { count: source.documents });
    return h("ul.shelf", { role: "list" }, readable.map((source) => h("li", h("strong", source.name), facts(source.description, count(source)))));
  });
  const lead = t("Answers come only from documents that you may read, and each one shows where it came from.");
  return h("div.welcome", h("h2", t("What would you like to know?")), h("p.muted", lead), sources);
}

async function pastTurns({ me, talk }) {
  try {
    const { turns, expired } = await get(`sessions/${talk.session}`);
    talk.hasExpired = expired;
    const note = expired && h("div.turn", notice("plain", t("This conversation is from a while ago. A question here starts a new one.")));
    return [turns.map((record) => turn(record.question, reply(me, record))), note];
  } catch (error) {
    if (error.status !== 404) throw error;
    talk.session = undefined;
    return h("div.welcome", ended());
  }
}

const ended = () => notice("plain", t("That conversation has ended. A question here starts a new one."));

function turn(question, content) {
  return h("section.turn", question && h("h2.question", { dir: "auto" }, question), h("div.reply", content));
}

function reply(me, record) {
  const [ratings, below] = rating(me, record);
  const trail = h("a.button.quiet.small", { href: `#/audit/${record.id}` }, icon("audit"), t("Trail"));
  const copy = navigator.clipboard && record.answer && iconButton("copy", t("Copy"), (event) => copyAnswer(record, event.currentTarget));
  return [answerParts(me, record), h("div.row.reply-tools", record.question !== null && ratings, copy, trail), below];
}

async function copyAnswer({ answer, citations }, control) {
  const sources = citations.map((each, index) => `[${each.citation ?? index + 1}] ${each.url ?? each.display_document ?? each.document}`);
  await navigator.clipboard.writeText(unmarked([answer, "", ...sources].join("\n").trim()));
  announce(t("Copied."));
  fill(control, icon("check"));
  setTimeout(() => fill(control, icon("copy")), 1500);
}

function composer(view) {
  const oninput = () => (desk.draft = view.input.value);
  const onkeydown = (event) => {
    // Safari ends a composition before the Enter that confirms it arrives; only its key code gives it away.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    onsubmit(event);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const question = view.input.value.trim();
    if (!question) return view.input.focus();
    desk.draft = view.input.value = "";
    if (view.talk.hasExpired) show(view, startAfresh());
    pose(view.talk, question);
  };
  const words = { "aria-label": t("Your question"), placeholder: t("Ask a question") };
  view.input = h("textarea", { ...words, rows: 1, enterkeyhint: "send", dir: "auto", oninput, onkeydown }, desk.draft);
  const submit = h("button.primary.square", { "aria-label": t("Send") }, icon("send"));
  return h("form.composer", { onsubmit }, h("div", view.input, submit));
}

/** The questions that wait, or why the last one got no answer. */
function showOnHand(view) {
  const { talk, onHand, input } = view;
  const [first, ...queued] = talk.questions;
  if (input.value !== desk.draft) input.value = desk.draft;
  const step = `${talk.step ? stepName(talk.step) : t("Waiting for a turn")}…`;
  const drawn = JSON.stringify(talk.questions);
  // Drawing all of it again for each step would take the focus from Stop.
  if (first && view.drawn === drawn) return fill(onHand.querySelector(".progress"), step);
  view.drawn = drawn;
  if (!first && !talk.trouble) return fill(onHand);
  view.turns.querySelector(".welcome")?.remove();
  const stop = button("small", t("Stop"), () => (talk.stopper.abort(), input.focus()));
  const waiting = () => [
    turn(first, h("div.spread", h("p.progress", { role: "status" }, step), stop)),
    queued.map((question) => turn(question, h("p.muted", t("This follows once the question above is answered.")))),
  ];
  fill(onHand, first ? waiting() : trouble(view)).lastChild.lastChild.scrollIntoView({ block: "center" });
}

function trouble({ talk, input }) {
  const { error, isStopped, question } = talk.trouble;
  const again = () => {
    input.focus();
    pose(talk, question);
  };
  if (isStopped) return turn(null, notice("plain", t("You stopped waiting. If work on the question had begun, its answer will still be in your history.")));
  return error.status === 404 ? turn(null, ended()) : turn(question, failure(error, again));
}

function showAnswer(view, question, record) {
  view.turns.querySelector(".welcome")?.remove();
  view.turns.append(turn(question, reply(view.me, record)));
  showOnHand(view);
  showAddress(view.talk);
  announce(spoken(record));
  showLast(view);
}

function showLast(view) {
  [...view.turns.querySelectorAll("section.turn")].slice(1).at(-1)?.scrollIntoView({ block: "start" });
}
