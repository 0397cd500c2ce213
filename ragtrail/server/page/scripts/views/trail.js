// One answer: what was said, where it came from, and the steps that made it.
import { answerParts } from "../reading/answer.js";
import { hasPseudonyms } from "../reading/pseudonyms.js";
import { rating } from "../reading/rating.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { trailGraph } from "../reading/graph.js";
import { icon } from "../icons.js";
import { statusBadge, stepName } from "../labels.js";
import { moment, t } from "../language.js";
import { backLink } from "../places.js";
import { badge, button, facts, loadInto, may, notice, person, when } from "../parts.js";
import { historyAddress, nameOf, titleOf } from "../reading/reader.js";
import { questionOf } from "./audit.js";

export function trailView(me, id) {
  const content = h("div.stack", { tabindex: -1 });
  const show = (reveal) => loadInto(content, async () => {
    const record = await get(`answers/${id}`, { reveal });
    const mayReveal = !reveal && may(me, "pii-reader") && hasPseudonyms(record.answer);
    const revealing = mayReveal && button("small", [icon("eye"), t("Reveal personal data")], () => show(true).then(() => content.focus()), { title: t("This is recorded in the audit log.") });
    return [head(me, record), warnings(record), said(me, record, revealing), origins(me, record), steps(me, record), comments(me, record)];
  });
  show(false);
  return h("div.page", backLink("#/audit", t("All answers")), content);
}

function head(me, record) {
  const agent = `${record.agent} ${record.agent_version ?? ""}`.trim();
  const about = facts(person(record.user), when(record.time, moment(record.time)), ...(may(me, "auditor") ? [t("Agent {name}", { name: agent }), h("code", record.id)] : []));
  return h("header.spread", h("div", h("h1.asked", { dir: "auto" }, questionOf(record)), about), statusBadge(record.status));
}

function warnings(record) {
  const cited = (isWanted) => [...new Map(record.citations.filter(isWanted).map((each) => [each.document_id, each])).values()];
  const changed = cited((each) => each.state !== "current" && !each.moved_to).map((each) => {
    return h("p", h("a", { href: historyAddress(each) }, t("What changed in {document}", { document: titleOf(each) })));
  });
  const moved = cited((each) => each.moved_to).map((each) => {
    return h("p", t("{old} was renamed or moved. The cited text still holds, in {new}.", { old: nameOf(each), new: each.moved_to.document }));
  });
  return [
    changed.length > 0 && notice("warning", [t("A passage that this answer cited has since changed or gone. It is shown here as it was."), changed]),
    moved.length > 0 && notice("plain", moved),
  ];
}

function said(me, record, revealing) {
  const [ratings, below] = rating(me, record);
  const tools = record.answer !== null && h("div.row.reply-tools", ratings, revealing);
  return h("section.card.reply", h("h2.label", t("Answer")), answerParts(me, record), tools, below);
}

function origins(me, record) {
  if (!record.retrieved.length) return null;
  const [place, others] = [h("div"), record.retrieved.length - record.citations.length];
  const draw = () => {
    const passages = toggle.checked ? record.retrieved : record.citations;
    return fill(place, passages.length > 0 && trailGraph(me, record, passages));
  };
  // What a refusal looked at explains it. What is left of a withheld answer's passages would only mislead.
  const toggle = h("input", { type: "checkbox", checked: !record.citations.length && !record.passages_left_out, onchange: draw });
  const label = t("Show {count} passage that was read but not cited|Show {count} passages that were read but not cited", { count: others });
  const head = h("header.spread.wraps", h("h2", t("Trail")), others > 0 && h("label.check", toggle, label));
  const rest = record.passages_left_out && h("p.muted.fine", t("Passages from documents that you may not read are left out."));
  return h("section.card.stack", head, draw(), rest);
}

function steps(me, record) {
  const longest = Math.max(1, ...record.steps.map((step) => step.ms));
  const entries = record.steps.map(({ step, ms, ...details }) => {
    const line = [h("span", stepName(step)), h("span.meter", h("i", { "--share": ms / longest })), h("span.muted.amount", t("{count} ms", { count: Math.round(ms) }))];
    const hasDetails = may(me, "auditor") && Object.keys(details).length > 0;
    return h("li", hasDetails ? h("details", h("summary.step", line), h("pre", JSON.stringify(details, null, 2))) : h("div.step", line));
  });
  return entries.length > 0 && h("section.card.stack", h("h2", t("Steps")), h("ol.steps", { role: "list" }, entries));
}

function comments(me, record) {
  const entries = record.ratings.map((each) => {
    const verdict = each.rating === "good" ? badge("good", t("Helpful")) : badge("bad", t("Not helpful"));
    return h("li", h("div.spread", facts(person(each.user), when(each.time)), verdict), each.comment && h("p", each.comment));
  });
  return may(me, "auditor") && entries.length > 0 && h("section.card", h("h2", t("Ratings")), h("ul.lines", { role: "list" }, entries));
}
