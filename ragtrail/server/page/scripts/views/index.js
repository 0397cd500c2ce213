// Every view, in the bar's order. Each is a tab (see tabs.js) whose `draw` takes `(me, id, query)` from #/NAME/ID?QUERY.
// One that is `under` another has no place in the bar. `isFor` only tidies the bar: the server decides on rights.
import { t } from "../language.js";
import { manages, may } from "../parts.js";
import { askView } from "./ask/index.js";
import { auditName, auditView } from "./audit.js";
import { historyView } from "./history.js";
import { manage } from "./manage/index.js";
import { noticeCount, noticesView } from "./notices.js";
import { reviewCount, reviewView } from "./review/index.js";
import { searchView } from "./search.js";
import { sourcesView } from "./sources.js";
import { trailView } from "./trail.js";
import { usageView } from "./usage.js";

export const VIEWS = [
  { name: "ask", label: () => t("Ask"), count: noticeCount, draw: askView },
  { name: "notices", under: "ask", label: () => t("Notices"), draw: noticesView },
  { name: "search", label: () => t("Search"), draw: searchView },
  { name: "audit", label: auditName, draw: (me, id, query) => (id ? trailView(me, id) : auditView(me, query)) },
  manage,
  { name: "sources", label: () => t("Sources"), isFor: (me) => manages(me) || may(me, "auditor"), draw: sourcesView },
  { name: "document", under: "sources", label: () => t("History"), draw: (me, _, query) => historyView(me, query.name) },
  { name: "review", label: () => t("Review"), isFor: (me) => me.reviews, count: reviewCount, draw: reviewView },
  { name: "usage", label: () => t("Usage"), isFor: (me) => may(me, "admin") || may(me, "auditor"), draw: usageView },
];
