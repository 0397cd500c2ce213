// Passages that match some words, with no answer made from them. The search lives in the address, so Back returns to it.
import { get, queryString, send } from "../api.js";
import { announce, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../language.js";
import { empty, loaded, loadInto, page, select } from "../parts.js";
import { passageList } from "../reading/passages.js";

const HITS = 10;

export function searchView(me, _, { text = "", source = "" }) {
  const label = t("Search the documents");
  const input = h("input", { type: "search", value: text, placeholder: label, "aria-label": label, dir: "auto", enterkeyhint: "search", autocomplete: "off" });
  const results = h("div");

  function search() {
    const wanted = { text: input.value.trim(), source };
    history.replaceState(history.state, "", `#/search${queryString(wanted)}`);
    show(wanted);
  }
  async function show(wanted) {
    await loadInto(results, () => hits(me, wanted));
    const count = results.querySelectorAll(".passages > li").length;
    if (wanted.text && results.isConnected && !results.querySelector("[role=alert]")) announce(t("{count} passage listed|{count} passages listed", { count }));
  }
  const onsubmit = (event) => {
    event.preventDefault();
    search();
  };
  const filter = loaded(() => sourceFilter(source, (chosen) => {
    source = chosen;
    search();
  }), "div.source-filter");
  const form = h("form.filters", { role: "search", onsubmit }, h("div.searching", icon("search"), input), filter, h("button.primary", t("Search")));
  show({ text: text.trim(), source });
  return h("div.search", page(t("Search"), t("Passages from the documents that you may read, best match first."), null, form, results));
}

/** With one source there is nothing to choose, unless the address has chosen another. */
async function sourceFilter(chosen, onchange) {
  const readable = (await get("source-summaries")).sources.filter((each) => each.documents).map((each) => each.name);
  const names = [...new Set([...readable, chosen])].filter(Boolean);
  return names.length > 1 && select(t("Source"), [["", t("All sources")], ...names.map((name) => [name, name])], chosen, onchange);
}

async function hits(me, { text, source }) {
  if (!text) return empty("search", t("Find a passage"), t("Type a few words or a question."));
  const found = (await send("POST", "search", { question: text, k: HITS, sources: source ? [source] : [] })).hits;
  if (!found.length) return empty("search", t("No passage was found"), t("Try other words, or fewer filters."));
  return passageList(me, found, t("Passages"), text);
}
