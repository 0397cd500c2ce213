// Charts by day. The marks are SVG stretched over the plot; the labels are HTML, so they keep their size on a phone.
import { h, svg } from "../dom.js";
import { calendar, compact, number, percent, t } from "../language.js";
import { table } from "../parts.js";

const dayName = (day) => calendar(day, { month: "short", day: "numeric" });

/**
 * `series` are `{name, tone, values}`, with a value or null for each of `days`.
 * `kind` is "bars" (stacked), "total" (a line, under an optional `limit`) or "share" (a line from 0 to 100%).
 */
export function chart({ title, headline, note, kind, days, series, limit, missing }) {
  const head = h("header", h("h2", title), headline && h("p.headline", headline), note && h("p.muted.fine", note));
  if (missing) return h("section.card.chart", head, h("p.no-data", missing));
  const sums = days.map((_, index) => series.reduce((sum, each) => sum + each.values[index], 0));
  const top = kind === "share" ? 1 : roundedUp(Math.max(...sums, limit ?? 0));
  const [format, short] = kind === "share" ? [percent, percent] : [number, compact];
  const [width, y] = [100 / days.length, (value) => 100 - (100 * value) / top];
  const describe = (day, index) => [dayName(day), ...series.map((each) => `${each.name}: ${format(each.values[index])}`)].join("\n");
  const hasData = (index) => series.some((each) => each.values[index] !== null);
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": [title, headline, note].filter(Boolean).join(". ") },
    [0, 50, 100].map((height) => svg("path.grid", { d: `M0 ${height}H100` })),
    kind === "bars" ? bars(series, width, y) : line(series[0], width, y, kind === "total"),
    limit && svg("path.limit", { d: `M0 ${y(limit)}H100` }),
    days.map((day, index) => hasData(index) && svg("rect.day", { x: index * width, width, height: 100 }, svg("title", describe(day, index)))),
  );
  const axis = (spec, labels) => h(spec, { "aria-hidden": true }, labels.map((label) => h("span", label)));
  const frame = h("div.plot", axis("div.up", [top, top / 2, 0].map(short)), plot, axis("div.along", [days[0], days[days.length >> 1], days.at(-1)].map(dayName)));
  const rows = days.flatMap((day, index) => (hasData(index) ? [[dayName(day), ...series.map((each) => format(each.values[index]))]] : []));
  const figures = h("details.fine", h("summary", t("Show as a table")), table(title, [t("Day"), ...series.map((each) => each.name)], rows));
  return h("section.card.chart", head, frame, legend([...series, ...(limit ? [{ name: t("Budget"), tone: "limit" }] : [])]), figures);
}

/** The next round number whose half is a whole number too. */
function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((step) => step * power).find((top) => top >= value && top % 2 === 0);
}

function bars(series, width, y) {
  const reached = [];
  return series.map(({ tone, values }) => values.map((value, index) => {
    reached[index] = (reached[index] ?? 0) + value;
    return value && svg(`rect.fill.${tone}`, { x: (index + 0.15) * width, width: 0.7 * width, y: y(reached[index]), height: 100 - y(value) });
  }));
}

function line({ tone, values }, width, y, isFilled) {
  const points = values.flatMap((value, index) => (value === null ? [] : [[(index + 0.5) * width, y(value)]]));
  const path = `M${points.join("L")}`;
  return [
    isFilled && svg(`path.area.${tone}`, { d: `${path}V100H${points[0][0]}Z` }),
    svg(`path.stroke.${tone}`, { d: path }),
    svg(`path.stroke.dots.${tone}`, { d: (isFilled ? points.slice(-1) : points).map((point) => `M${point}h0`).join("") }),
  ];
}

function legend(series) {
  return series.length > 1 && h("ul.legend", { "aria-hidden": true }, series.map(({ name, tone }) => h("li", h(`i.${tone}`), name)));
}
