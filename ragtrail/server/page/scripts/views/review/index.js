// The reviewer's place: what waits, the tables, and what has been decided.
import { get } from "../../api.js";
import { t } from "../../language.js";
import { page } from "../../parts.js";
import { tabbed, totalOf } from "../../tabs.js";
import { decisionsTab } from "./decisions.js";
import { queueTab } from "./queue.js";
import { tablesTab } from "./tables.js";

const TABS = [
  { name: "waiting", label: () => t("Waiting"), count: async () => (await get("review", { limit: 0 })).for_you, draw: queueTab },
  { name: "tables", label: () => t("Tables"), draw: tablesTab },
  { name: "decisions", label: () => t("Decisions"), draw: decisionsTab },
];

export const reviewCount = (me) => totalOf(me, TABS);
export const reviewView = (me, tab, query) => page(t("Review"), t("Each decision is recorded in the audit log."), null, tabbed(me, "review", TABS, tab, query));
