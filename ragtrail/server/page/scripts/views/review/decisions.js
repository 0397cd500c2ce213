// What has been decided, the latest first. A decision on a record can be undone.
import { get } from "../../api.js";
import { announce, fill, h } from "../../dom.js";
import { t } from "../../language.js";
import { badge, button, empty, facts, failure, loaded, loadInto, notice, person, when } from "../../parts.js";
import { steady } from "../../steady.js";
import { recount } from "../../tabs.js";
import { callStates, requestOf, toolError } from "./cards.js";
import { sendDecision } from "./sending.js";
import { cell, FINAL, origin, plain, valueList } from "./values.js";

const SHOWN_AT_ONCE = 25;

export function decisionsTab(me) {
  // Each one that is undone moves the older ones up the server's list.
  const list = { undone: 0 };
  return steady(loaded(() => from(me, list, 0), "div.stack"));
}

async function from(me, list, drawn) {
  const offset = drawn - list.undone;
  const { decisions, total } = await get("decisions", { offset, limit: SHOWN_AT_ONCE });
  if (!total) return empty("review", t("No decisions yet"), t("Decisions on records and tool calls appear here."));
  const rest = h("div.stack", { tabindex: -1 });
  const older = () => loadInto(fill(rest), () => from(me, list, drawn + decisions.length)).then(() => rest.focus({ preventScroll: true }));
  const cards = decisions.map((each) => (each.kind === "record" ? onRecord(me, each, list) : onCall(each)));
  return [cards, offset + decisions.length < total && fill(rest, button("more", t("Show more"), older))];
}

function head(title, decision, state, ...more) {
  return h("header.spread", h("div", h("h2", title), facts(t("Decided by {name}", { name: person(decision.reviewer) }), when(decision.decided), ...more)), state);
}

function onRecord(me, decision, list) {
  const names = { correct: decision.corrected.length ? t("Corrected") : t("Confirmed as right"), accept: t("Accepted"), drop: t("Dropped"), prefer: t("Chosen in a conflict") };
  const key = decision.key.map((name) => plain(decision.display[name])).filter(Boolean).join(", ");
  const isLost = (name) => decision.display[name] === null && decision.written[name] && !decision.corrected.includes(name);
  const value = (name) => h("div", h("dt", name), h("dd", isLost(name) ? h("del", decision.written[name]) : cell(decision, name)));
  const trouble = h("div");
  const undoing = button("small", t("Undo"), undo, { ...FINAL, title: t("Puts the record back as its document writes it.") });
  const card = h(
    "section.card.stack",
    { "aria-label": `${decision.table} ${key}`, tabindex: -1 },
    head([decision.table, key && [" · ", key]], decision, badge(decision.action === "drop" ? "plain" : "good", names[decision.action])),
    h("dl.values", Object.keys(decision.display).map(value)),
    h("div.spread", origin(me, decision.passage), undoing),
    trouble,
  );
  async function undo() {
    if (card.hasAttribute("aria-busy")) return;
    card.setAttribute("aria-busy", "true");
    await sendDecision(decision.id, { action: "undo" }).then((outcome) => outcome && undone(), (error) => fill(trouble, failure(error)));
    card.removeAttribute("aria-busy");
  }
  function undone() {
    list.undone++;
    card.style.minHeight = `${card.getBoundingClientRect().height}px`;
    card.classList.add("decided");
    fill(card, notice("good", t("The decision was undone. The record is again as its document writes it."), "check")).focus({ preventScroll: true });
    announce(card.textContent);
    recount();
  }
  return card;
}

function onCall(call) {
  const tone = { done: "good", failed: "bad", rejected: "plain" }[call.state] ?? "warning";
  return h(
    "section.card.stack",
    { "aria-label": call.tool },
    head(call.purpose || call.tool, call, badge(tone, callStates()[call.state]), t("Asked for by {name}", { name: person(call.user) })),
    requestOf(call),
    valueList(call.arguments),
    call.reason && h("dl", h("dt", t("Reason")), h("dd", call.reason)),
    ["failed", "unknown"].includes(call.state) && notice(tone, toolError(call)),
  );
}
