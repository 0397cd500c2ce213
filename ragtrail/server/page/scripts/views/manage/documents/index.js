// The documents that someone looks after: their readers, age, use and problems.
import { get, queryString } from "../../../api.js";
import { fill, h } from "../../../dom.js";
import { icon } from "../../../icons.js";
import { t } from "../../../language.js";
import { growing } from "../../../paging.js";
import { button, empty, loadInto, select } from "../../../parts.js";
import { entry } from "./entry.js";
import { openUpload } from "./uploading.js";

const TYPING_PAUSE = 250;

export const documents = { name: "documents", label: () => t("Documents"), draw };

function draw(me, { text, source, only, order }) {
  const [filters, results, bySource] = [{ text, source, only, order }, h("div.stack"), h("span.inline")];
  const reload = () => loadInto(results, load);
  const change = (values) => {
    if (!results.isConnected) return;
    history.replaceState(history.state, "", `#/manage/documents${queryString(Object.assign(filters, values))}`);
    reload();
  };
  async function load() {
    const found = await get("documents", filters);
    if (!bySource.firstChild) fill(bySource, sourceTools(found.sources, filters, change, reload));
    const entries = (some) => some.map((each) => entry(me, each, found.sources.find(({ name }) => name === each.source)));
    const next = async (offset) => entries((await get("documents", { ...filters, offset })).documents);
    const count = h("p.muted.fine", { role: "status" }, t("{count} document|{count} documents", { count: found.total }));
    return found.total ? [count, growing("ul.card.lines.files", entries(found.documents), found.total, next)] : nothing(filters);
  }
  reload();
  return [h("div.filters", controls(filters, change), bySource), results];
}

function controls(filters, change) {
  let pause;
  const oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(() => change({ text: words.value.trim() }), TYPING_PAUSE);
  };
  const words = h("input.wide", { type: "search", name: "text", value: filters.text, maxlength: 200, placeholder: t("Find by name"), "aria-label": t("Find by name"), oninput });
  const kinds = [["", t("All documents")], ["problems", t("With problems")], ["unused", t("Never cited")], ["retired", t("Retired")]];
  const orders = [["", t("By name")], ["oldest", t("Oldest first")], ["newest", t("Newest first")], ["cited", t("Most cited first")]];
  return [words, select(t("Show"), kinds, filters.only ?? "", (only) => change({ only })), select(t("Order"), orders, filters.order ?? "", (order) => change({ order }))];
}

function sourceTools(sources, filters, change, reload) {
  const [names, open] = [sources.map(({ name }) => [name, name]), sources.filter((each) => each.uploads)];
  return [
    sources.length > 1 && select(t("Source"), [["", t("All sources")], ...names], filters.source ?? "", (source) => change({ source })),
    open.length > 0 && button("primary.at-end", [icon("plus"), t("Upload files")], () => openUpload(open, filters.source, reload), { "aria-haspopup": "dialog" }),
  ];
}

function nothing({ text, source, only }) {
  if (text || source || only) return empty("search", t("No documents match"), t("Try other words, or show all documents."));
  return empty("document", t("No documents yet"), t("The documents of your sources will be listed here."));
}
