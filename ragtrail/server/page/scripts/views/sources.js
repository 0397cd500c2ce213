// Each source's freshness, problem files, duplicates and personal data.
import { get } from "../api.js";
import { h, outside } from "../dom.js";
import { icon } from "../icons.js";
import { personalDataName } from "../labels.js";
import { number, percent, t } from "../language.js";
import { masked } from "../reading/markdown.js";
import { badge, button, empty, facts, loaded, notice, page, when } from "../parts.js";
import { historyAddress } from "../reading/reader.js";

const LISTED_AT_ONCE = 50;

export function sourcesView(me) {
  const dagster = outside(me.dagster_url, [icon("outside"), t("Open Dagster")], "a.button");
  const lead = me.operator ? t("What is indexed, how fresh it is, and what needs attention.") : t("Counted over the documents that you may read.");
  return page(t("Sources"), lead, dagster, loaded(async () => {
    const { sources } = await get("sources");
    const hint = me.operator ? t("Add one with “ragtrail add FOLDER”, then run “ragtrail sync”.") : t("There are no documents yet that you may read.");
    return sources.length ? sources.map(card) : empty("sources", t("No sources"), hint);
  }, "div.stack"));
}

function card(source) {
  const about = facts(source.description, t("Owner {name}", { name: source.owner }), source.system);
  const head = h("header.spread", h("div", h("h2", source.name), about), freshness(source));
  const failed = source.failing && notice("bad", [h("strong", t("The last sync failed. What was indexed before is still served.")), source.error && h("p", source.error)]);
  return h("section.card.stack.source", head, failed, unattended(source), figures(source), readers(source), personalData(source.pii), lists(source));
}

function unattended({ ownerless, owner, empty_groups, rights }) {
  return [
    rights && !rights.is_trusted && notice("bad", t("Its rights are too old to be trusted, so no user can read its documents.")),
    rights?.error && notice("warning", [h("strong", t("The last refresh of its rights failed.")), h("p", rights.error)]),
    rights?.unknown > 0 && notice("warning", t("Documents that no user can read, because their rights are unknown: {count}", { count: number(rights.unknown) })),
    ownerless && notice("warning", t("This source has no owner: {name} is no longer a user.", { name: owner })),
    empty_groups?.length > 0 && notice("warning", t("Its readers name groups that have no members: {names}", { names: empty_groups.join(", ") })),
  ];
}

/** Only the operator is told them. */
function readers(source) {
  const rules = (source.rules ?? []).map((rule) => h("li", h("code", rule.path), " ", rule.readers.join(", ") || t("Nobody")));
  return source.readers && h("div.readers", h("h3.label", source.rights ? t("Readers, if they may read it at the source") : t("Readers")), h("ul.chips", { role: "list" }, h("li", source.readers.join(", ") || t("Nobody")), rules));
}

function freshness(source) {
  if (source.failing) return badge("bad", t("Failing"));
  if (!source.last_sync) return badge("plain", t("Never synced"));
  return source.fresh ? badge("good", t("Fresh")) : badge("warning", t("Stale"));
}

function figures(source) {
  const pairs = [
    [t("Documents"), number(source.documents)],
    [t("Last sync"), source.last_sync ? when(source.last_sync) : "–"],
    // Rounded down, so that one bad file among a thousand does not read as 100%.
    [t("Indexed and current"), source.coverage === null ? "–" : percent(Math.floor(source.coverage * 100 + 1e-6) / 100)],
    [t("Problem files"), number(source.problems.length)],
  ];
  return h("dl.figures", pairs.map(([name, value]) => h("div", h("dt", name), h("dd", value))));
}

function personalData(counts) {
  const kinds = Object.entries(counts).map(([type, count]) => h("li", personalDataName(type), " ", h("strong", number(count))));
  return kinds.length > 0 && h("div", h("h3.label", t("Personal data masked")), h("ul.chips", { role: "list" }, kinds));
}

function lists(source) {
  const link = (name) => h("a", { href: historyAddress(name) }, masked(name));
  const group = (names) => names.map((name) => h("div", link(name)));
  const problem = ({ document, reason }) => [link(document), h("div.muted", masked(reason))];
  const exclusion = ([reason, count]) => h("div.spread", h("span", reason), number(count));
  const sections = [
    list(t("Problem files"), "", source.problems, problem, { open: source.problems.length <= 5 }),
    list(t("Served from an older version"), t("These files changed, but their new version could not be indexed."), source.outdated, link),
    list(t("Held to narrower readers"), t("These were indexed for fewer readers than the configuration now gives, and keep those until you accept the change."), source.held ?? [], link),
    list(t("Not mapped to a user"), t("These people have rights at the source. Give a user their “email” or “accounts” in ragtrail.yaml."), source.rights?.unmapped ?? [], String),
    list(t("Groups whose members could not be read"), "", source.rights?.unreadable_groups ?? [], String),
    list(t("Exact duplicates"), t("Search shows identical passages once."), source.duplicates, group),
    list(t("Near duplicates"), t("These may disagree. An answer prefers the newer and names the other."), source.near_duplicates, group),
    list(t("Excluded"), "", Object.entries(source.excluded ?? {}), exclusion),
  ];
  return sections.some(Boolean) && h("div", sections);
}

function list(title, hint, items, draw, attributes = {}) {
  if (!items.length) return null;
  const entries = h("ul.lines", { role: "list" });
  const extend = () => {
    const next = items.slice(entries.children.length, entries.children.length + LISTED_AT_ONCE);
    entries.append(...next.map((item) => h("li", draw(item))));
    more.hidden = entries.children.length === items.length;
  };
  const more = button("small", t("Show more"), extend);
  extend();
  return h("details.fold", attributes, h("summary", title, " ", badge("plain", number(items.length))), hint && h("p.muted.fine", hint), entries, more);
}
