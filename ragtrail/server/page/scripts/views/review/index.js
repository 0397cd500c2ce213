// The queue of tool calls, questions and table records that wait for a person.
import { get, send } from "../../api.js";
import { announce, fill, h } from "../../dom.js";
import { icon } from "../../icons.js";
import { t } from "../../language.js";
import { masked } from "../../reading/markdown.js";
import { button, empty, failure, loadInto, may, notice, page } from "../../parts.js";
import { steady } from "../../steady.js";
import { callCard, questionCard, recordCard } from "./cards.js";

const SHOWN_AT_ONCE = 25;

export function reviewView(me) {
  const [queue, foot, tools] = [steady(h("div.stack")), h("div"), h("div")];
  // Each item keeps its place for the whole visit, and leaves a note of the same height: so no card slides under the
  // pointer, and what was typed into one outlasts a decision on another.
  const slots = new Map();
  let [most, reveal, turn] = [SHOWN_AT_ONCE, false, 0];

  const load = () => loadInto(foot, async () => {
    const mine = ++turn;
    const { items } = await get("review", { reveal });
    if (mine !== turn) return null;
    const mayReveal = !reveal && may(me, "pii-reader") && masked(JSON.stringify(items)).length > 1;
    fill(tools, mayReveal && button("", [icon("eye"), t("Reveal personal data")], revealAll, { title: t("This is recorded in the audit log.") }));
    show(items);
    if (!items.length) return empty("check", t("Nothing waits for you"), t("Questions for you, records that fail their checks, and tool calls that need approval appear here."));
    const more = items.length > slots.size && button("more", t("Show more"), () => load((most += SHOWN_AT_ONCE)));
    return [h("p.muted.fine", t("{count} item waits|{count} items wait", { count: items.length })), more];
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
    const card = { tool_call: callCard, question: questionCard }[item.kind];
    fill(slot.element, card ? card(item, deciding) : recordCard(me, item, deciding));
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
    load();
  }
  load();
  return page(t("Review"), t("Each decision is recorded in the audit log."), tools, h("div.stack", queue, foot));
}

const gone = () => ["plain", t("That item has changed, or someone else has decided it. If it still waits, it is listed below.")];

/** Sends one item's decision, once at a time; `trouble` is where a refusal shows. */
function decider(item, slot, settled) {
  const trouble = h("div");
  async function decide(action, values) {
    if (slot.isBusy) return;
    slot.isBusy = true;
    fill(trouble, h("p.progress", { role: "status" }, t("Working…")));
    try {
      settled(verdict(action, await send("POST", `review/${encodeURIComponent(item.id)}`, { action, values })));
    } catch (error) {
      if (error.status === 404) settled(gone());
      else if (item.kind === "tool_call" && (error.status === 0 || error.status >= 500)) settled(["warning", t("No proper reply came, so this decision may or may not have been carried out. If the item still waits, it is listed below.")]);
      else fill(trouble, failure(error));
    }
    slot.isBusy = false;
  }
  return { decide, trouble };
}

function verdict(action, { state, result }) {
  const told = (text) => [h("strong", text), result && h("p", masked(result))];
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
    close: t("The question was closed."),
    drop: t("The record was dropped."),
  };
  return ["good", told(texts[action])];
}
