// The one place for what needs a source's owner, or an admin. Each of its tabs is a module in this folder.
import { t } from "../../language.js";
import { manages, may, page } from "../../parts.js";
import { tabbed, totalOf } from "../../tabs.js";
import { gaps } from "./answering/gaps.js";
import { ratings } from "./answering/ratings.js";
import { verified } from "./answering/verified.js";
import { conflicts } from "./conflicts.js";
import { documents } from "./documents/index.js";
import { outOfDate } from "./out-of-date.js";
import { users } from "./users.js";

const TABS = [outOfDate, gaps, ratings, conflicts, verified, documents, users];

export const manage = {
  name: "manage",
  label: () => t("Manage"),
  isFor: manages,
  count: (me) => totalOf(me, TABS),
  draw(me, tab, query) {
    const lead = may(me, "admin") ? t("What needs attention, in all sources.") : t("What needs you, in the sources that you own.");
    return page(t("Manage"), lead, null, tabbed(me, "manage", TABS, tab, query));
  },
};
