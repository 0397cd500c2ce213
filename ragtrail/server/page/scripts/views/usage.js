// One month's tokens against budget, answers, citation support, tool success and ratings.
import { get } from "../api.js";
import { chart } from "./charts.js";
import { fill, h } from "../dom.js";
import { statuses } from "../labels.js";
import { calendar, number, percent, t } from "../language.js";
import { badge, empty, loaded, may, page, select } from "../parts.js";

const MONTHS = 12;

export function usageView(me, _, query) {
  const tools = h("div");
  const content = loaded(async () => {
    const usage = await get("usage", { months: MONTHS });
    const months = usage.months.map((each) => each.month).reverse();
    if (!months.length) return empty("usage", t("No usage yet"), t("The charts begin with the first question."));
    const [place, first] = [h("div.stack"), months.includes(query.month) ? query.month : months[0]];
    const draw = (month) => fill(place, h("div.charts", charts(usage, month)), month === today().slice(0, 7) && budgets(usage.budgets));
    const options = months.map((month) => [month, calendar(`${month}-01`, { year: "numeric", month: "long" })]);
    fill(tools, select(t("Month"), options, first, (month) => {
      history.replaceState(null, "", `#/usage?month=${month}`);
      draw(month);
    }));
    return draw(first);
  });
  const isWhole = may(me, "admin") || may(me, "auditor");
  return page(t("Usage"), isWhole ? t("Everyone in {tenant}. Days are in UTC.", me) : t("Your own questions. Days are in UTC."), tools, content);
}

const today = () => new Date().toISOString().slice(0, 10);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function daysOf(month) {
  const [year, index] = month.split("-").map(Number);
  const length = new Date(Date.UTC(year, index, 0)).getUTCDate();
  return Array.from({ length }, (_, day) => `${month}-${String(day + 1).padStart(2, "0")}`);
}

function charts(usage, month) {
  const [days, whole] = [daysOf(month), usage.months.find((each) => each.month === month)];
  const byDay = new Map(usage.days.map((each) => [each.day, each]));
  const daily = (name) => days.map((day) => byDay.get(day)?.[name] ?? null);
  const rate = (name, title, note, missing) => chart({
    ...{ title, days, kind: "share", series: [{ name: title, tone: "good", values: daily(name) }] },
    ...(whole[name] === null ? { missing } : { headline: percent(whole[name]), note }),
  });
  const outcomes = Object.entries(statuses()).map(([status, [tone, name]]) => ({ name, tone, values: daily(status) }));
  const quoted = whole.fallbacks ? t("{count} fell back to quotation", { count: whole.fallbacks }) : t("Each day, by outcome");
  return [
    tokens(days, daily("tokens"), whole),
    chart({ title: t("Questions"), headline: number(whole.questions), note: quoted, kind: "bars", days, series: outcomes }),
    rate("answer_rate", t("Answer rate"), t("{answered} of {questions} questions were answered", whole), t("No questions in this month.")),
    rate("citation_support", t("Citation support"), t("{supported_claims} of {claims} claims were supported", whole), t("No model claims to check. Quoted answers need no check.")),
    rate("tool_success", t("Tool success"), t("{tool_successes} of {tool_calls} calls succeeded", whole), t("No tool was called in this month.")),
    ratings(days, usage.ratings.days),
  ];
}

function tokens(days, daily, { tokens, budget }) {
  const title = t("Tokens");
  if (!tokens && budget === null) return chart({ title, missing: t("No tokens were spent. Quoted answers need none.") });
  const values = days.map((day, index) => (day <= today() || daily[index] !== null || !index ? sum(daily.slice(0, index + 1)) : null));
  const note = budget === null ? t("No budget is set") : t("{share} of the budget of {budget}", { share: percent(budget ? tokens / budget : 1), budget });
  return chart({ title, headline: number(tokens), note, kind: "total", days, limit: budget, series: [{ name: t("Spent so far"), tone: "good", values }] });
}

function ratings(days, byDay) {
  const series = [["good", t("Helpful")], ["bad", t("Not helpful")]].map(([tone, name]) => {
    return { name, tone, values: days.map((day) => byDay[day]?.[tone] ?? null) };
  });
  const [good, bad] = series.map((each) => sum(each.values));
  if (!(good + bad)) return chart({ title: t("Ratings"), missing: t("No answer of this month has been rated.") });
  const note = t("{good} of {all} ratings say helpful", { good, all: good + bad });
  return chart({ title: t("Ratings"), headline: percent(good / (good + bad)), note, kind: "bars", days, series });
}

function budgets(all) {
  const states = { warning: ["warning", t("Running low")], cheap: ["warning", t("Nearly spent")], spent: ["bad", t("Spent")] };
  const kinds = { tenant: t("Tenant"), group: t("Group"), user: t("User") };
  const entries = all.filter((each) => each.tokens || each.budget !== null).map(({ scope, tokens, budget, state }) => {
    const [, kind, name] = scope.match(/(\w+):(.*)/);
    const holder = h("span", h("strong", name), " ", h("span.muted.fine", kinds[kind]), " ", states[state] && badge(...states[state]));
    const amount = h("span.amount.fine", budget === null ? number(tokens) : `${number(tokens)} / ${number(budget)}`);
    const meter = h(`span.meter.${states[state]?.[0] ?? "good"}`, h("i", { "--share": budget ? tokens / budget : 1 }));
    return h("li", h("div.spread", holder, amount), budget !== null && meter);
  });
  return entries.length > 0 && h("section.card", h("h2", t("This month's tokens")), h("ul.lines.budgets", { role: "list" }, entries));
}
