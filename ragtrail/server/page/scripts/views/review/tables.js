// A table's rows, each with its origin and corrections. Filters live in the address, so Back returns to them.
import { download, get, queryString } from "../../api.js";
import { announce, fill, h } from "../../dom.js";
import { t } from "../../language.js";
import { badge, button, empty, failure, loaded, loadInto, notice, person, select, table } from "../../parts.js";
import { filterBar } from "./filters.js";
import { cell, origin, revealButton } from "./values.js";

const PAGE = 50;

export function tablesTab(me, query) {
  return loaded(async () => {
    const { tables } = await get("tables");
    if (!tables.length) return empty("sources", t("There are no tables for you"), t("A table collects the records in a source's documents, such as invoices. Whoever runs this knowledge base can set one up."));
    const chosen = tables.find((each) => each.name === query.table) ?? tables[0];
    const choose = (name) => (location.hash = `#/review/tables${queryString({ table: name })}`);
    const chooser = tables.length > 1 && select(t("Table"), tables.map(({ name }) => [name, name]), chosen.name, choose);
    return [h("header.spread.wraps", h("div", h("h2", chosen.name), h("p.muted.fine", chosen.description)), chooser), screen(me, chosen, query)];
  }, "div.stack");
}

function screen(me, { name, fields }, { text, where, reviewed, order_by, descending, offset }) {
  const wanted = { text, where: where?.split("\n") ?? [], reviewed, order_by, descending, offset: Number(offset) || 0 };
  const [path, results] = [`tables/${encodeURIComponent(name)}`, h("div.stack.rows", { tabindex: -1 })];
  let reveal = false;

  const load = () => loadInto(results, async () => {
    const found = await get(`${path}/rows`, { ...wanted, limit: PAGE, reveal });
    const revealing = !reveal && revealButton(me, found.rows, () => ((reveal = true), load().then(() => results.focus())));
    const save = (format) => download(`${path}/export`, { ...wanted, offset: null, format, reveal });
    return [waiting(found), found.total ? [tools(found, revealing, save), grid(me, found, wanted, change), pager(found, wanted, change)] : nothing(wanted)];
  });
  async function change(changed, focused) {
    if (!results.isConnected) return;
    Object.assign(wanted, { offset: 0 }, changed);
    history.replaceState(history.state, "", `#/review/tables${queryString({ table: name, ...wanted, where: wanted.where.join("\n"), offset: wanted.offset || null })}`);
    await load();
    if (focused) (results.querySelector(focused) ?? results).focus();
    announce(results.querySelector(".total, .empty h2")?.textContent);
  }
  load();
  return [filterBar(fields, wanted, change), results];
}

function waiting({ review }) {
  return review > 0 && notice("warning", h("a", { href: "#/review/waiting" }, t("{count} more waits for review, and is not in the table yet.|{count} more wait for review, and are not in the table yet.", { count: review })));
}

function nothing({ text, where, reviewed }) {
  if (text || where.length || reviewed) return empty("search", t("No rows match"), t("Try other words, or fewer filters."));
  return empty("sources", t("No rows yet"), t("Rows appear here once their documents have been read."));
}

function tools({ total }, revealing, save) {
  const trouble = h("div");
  const saving = (format, label) => button("", label, async () => {
    fill(trouble, h("p.progress", { role: "status" }, t("Working…")));
    fill(trouble, await save(format).then(() => null, failure));
  });
  const buttons = h("div.row", revealing, saving("xlsx", t("Export for Excel")), saving("csv", t("Export as CSV")));
  return [h("div.spread.wraps", h("p.muted.total", t("{count} row|{count} rows", { count: total })), buttons), trouble];
}

function grid(me, found, wanted, change) {
  const heading = (name) => {
    const isDescending = wanted.order_by === name && !wanted.descending;
    return button("quiet.small.sorting", name, () => change({ order_by: name, descending: isDescending }, "[aria-sort] button"), { title: t("Sort by this column") });
  };
  const line = (row) => [...found.fields.map((name) => cell(row, name)), [origin(me, row), row.outdated && [" ", badge("warning", t("Its document has changed"))]], row.reviewed && person(row.reviewed.user)];
  const drawn = table(found.table, [...found.fields.map(heading), t("From"), t("Reviewed by")], found.rows.map(line));
  drawn.querySelectorAll("th")[found.fields.indexOf(wanted.order_by)]?.setAttribute("aria-sort", wanted.descending ? "descending" : "ascending");
  return h("div.card", drawn);
}

function pager({ rows, total }, { offset }, change) {
  const turn = (label, to, isOpen) => button("", label, () => change({ offset: to }, ".scrolls"), { disabled: !isOpen });
  const place = h("span.muted.fine", t("{first} to {last} of {total}", { first: offset + 1, last: offset + rows.length, total }));
  return (total > PAGE || offset > 0) && h("div.row.pager", turn(t("Previous"), Math.max(Math.min(offset, total) - PAGE, 0), offset > 0), rows.length > 0 && place, turn(t("Next"), offset + PAGE, offset + PAGE < total));
}
