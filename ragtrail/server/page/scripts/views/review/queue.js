// The queue of tool calls, questions and table records that wait for a person.
import { get } from "../../api.js";
import { announce, fill, h } from "../../dom.js";
import { t } from "../../language.js";
import { button, empty, failure, loadInto, notice } from "../../parts.js";
import { steady } from "../../steady.js";
import { recount } from "../../tabs.js";
import { callCard, questionCard, toolError } from "./cards.js";
import { conflictCard, recordCard } from "./records.js";
import { sendDecision } from "./sending.js";
import { revealButton } from "./values.js";

const SHOWN_AT_ONCE = 25;

export function queueTab(me) {
  const [queue, foot, tools] = [steady(h("div.stack")), h("div"), h("div")];
  // Each item keeps its place for the whole visit, and leaves a note of the same height: so no card slides under the
  // pointer, and what was typed into one outlasts a decision on another.
  const slots = new Map();
  let [most, reveal, turn] = [SHOWN_AT_ONCE, false, 0];

  const load = () => loadInto(foot, async () => {
    const mine = ++turn;
    // More than are shown, since new items may have come before those.
    const { items, total } = await get("review", { reveal, limit: most + SHOWN_AT_ONCE });
    if (mine !== turn) return null;
    // The button stays when the last hidden value goes, or every card would move up.
    if (reveal || !tools.firstChild) fill(tools, !reveal && revealButton(me, items, revealAll));
    show(items);
    if (!items.length) return empty("check", t("Nothing waits for you"), t("Questions for you, records that fail their checks, and tool calls that need approval appear here."));
    const more = total > slots.size && button("more", t("Show more"), () => load((most += SHOWN_AT_ONCE)));
    return [h("p.muted.fine", t("{count} item waits|{count} items wait", { count: total })), more];
  });
  const revealAll = () => load((reveal = true)).then(() => queue.querySelector(".slot")?.focus());

  function show(items) {
    const listed = new Map(items.map((item) => [`${item.id} ${item.state}`, item]));
    for (const [key, slot] of slots) if (!listed.has(key) && !slot.isBusy) close(slot, gone());
    for (const [key, item] of listed) {
      if (!slots.has(key) && slots.size < most) slots.set(key, { key, element: queue.appendChild(h("div.slot", { tabindex: -1 })) });
      if (slots.has(key)) draw(slots.get(key), item);
    }
  }
  function draw(slot, item) {
    if (slot.isBusy || slot.drawn === JSON.stringify(item)) return;
    slot.drawn = JSON.stringify(item);
    const deciding = decider(item, slot, (said) => settled(slot, said));
    const [card, ofRecord] = [{ tool_call: callCard, question: questionCard }[item.kind], item.kind === "conflict" ? conflictCard : recordCard];
    fill(slot.element, card ? card(item, deciding) : ofRecord(me, item, deciding));
  }
  function close({ key, element }, [tone, said]) {
    const hadFocus = element.contains(document.activeElement);
    slots.delete(key);
    element.style.minHeight = `${element.getBoundingClientRect().height}px`;
    fill(element, h("div.card.decided", notice(tone, said, tone === "good" ? "check" : undefined)));
    if (hadFocus) element.focus({ preventScroll: true });
  }
  function settled(slot, said) {
    queue.querySelector(".outcome")?.classList.remove("outcome");
    close(slot, said);
    slot.element.classList.add("outcome");
    announce(slot.element.textContent);
    recount();
    load();
  }
  load();
  return h("div.stack", tools, queue, foot);
}

const gone = () => ["plain", t("That item has changed, or someone else has decided it. If it still waits, it is listed below.")];

/** Sends one item's decision, once at a time; `trouble` is where a refusal shows. */
function decider(item, slot, settled) {
  const trouble = h("div");
  async function decide(action, details, id = item.id) {
    if (slot.isBusy) return;
    slot.isBusy = true;
    fill(trouble, h("p.progress", { role: "status" }, t("Working…")));
    try {
      const outcome = await sendDecision(id, { action, ...details });
      if (outcome) settled(verdict(item.kind === "conflict" && action === "accept" ? "choose" : action, outcome));
      else fill(trouble);
    } catch (error) {
      if (error.status === 404) settled(gone());
      else if (item.kind === "tool_call" && (error.status === 0 || error.status >= 500)) settled(["warning", t("No proper reply came, so this decision may or may not have been carried out. If the item still waits, it is listed below.")]);
      else fill(trouble, failure(error));
    }
    slot.isBusy = false;
  }
  return { decide, trouble };
}

function verdict(action, { state, result, error, takes_out }) {
  const told = (text) => [h("strong", text), state === "done" ? result && h("p.said", result) : toolError({ result, error })];
  if (takes_out?.length) return ["warning", t("The record is now in conflict with another. Both are listed below, to choose from.")];
  if (action === "done") return ["good", t("The call is recorded as having taken effect.")];
  if (action === "failed") return ["good", t("The call is recorded as having had no effect.")];
  if (state === "unknown") return ["warning", told(t("The call was sent, but its outcome is unknown. It is listed below for someone to check."))];
  if (state === "failed") return ["bad", told(t("The call was approved, but it failed."))];
  const texts = {
    approve: t("The call was approved and has run."),
    retry: t("The call was sent again and has run."),
    reject: t("The call was rejected."),
    correct: t("The record was corrected."),
    accept: t("The record was accepted."),
    choose: t("The record was chosen, and is in the table."),
    close: t("The question was closed."),
    drop: t("The record was dropped."),
  };
  return ["good", told(texts[action])];
}
