// What the server's fixed words are called on the page. One that is new to the page is shown as it comes.
import { t } from "./language.js";
import { badge } from "./parts.js";

export const statuses = () => ({
  answered: ["good", t("Answered")],
  refused: ["plain", t("Not sure")],
  needs_human: ["warning", t("Needs a person")],
  failed: ["bad", t("Failed")],
});

const states = () => ({
  current: ["good", t("Current")],
  superseded: ["warning", t("Superseded")],
  deleted: ["bad", t("Deleted")],
  erased: ["bad", t("Erased")],
});

export const statusBadge = (status) => badge(...(statuses()[status] ?? ["plain", status]));
export const stateBadge = (state) => badge(...(states()[state] ?? ["plain", state]));

/** A passage of a deleted file still holds where another file has it, as after a rename. */
export const fateBadge = ({ state, moved_to }) => (moved_to ? badge("good", t("Moved, still current")) : stateBadge(state));

export function roleName(role) {
  return { admin: t("Admin"), auditor: t("Auditor"), "pii-reader": t("May reveal personal data") }[role] ?? role;
}

/** A reader list, such as `["everyone", "group:hr"]`, in words. */
export function readerNames(readers) {
  const inWords = (reader) => {
    const [, kind, name] = reader.match(/^(group|user):(.*)/) ?? [];
    return kind === "group" ? t("the group {name}", { name }) : (name ?? (reader === "everyone" ? t("everyone") : reader));
  };
  return readers.map(inWords).join(", ") || t("Nobody");
}

export function stepName(step) {
  const names = {
    scrub: t("Masking personal data"),
    verified: t("Looking for a verified answer"),
    route: t("Choosing an agent"),
    agent: t("Starting the agent"),
    search: t("Searching the documents"),
    rerank: t("Ranking passages"),
    quote: t("Choosing what to quote"),
    conclude: t("Putting the answer together"),
    model: t("Asking the language model"),
    tool: t("Calling a tool"),
    check: t("Checking citations"),
    "fall back": t("Falling back to quotation"),
    flag: t("Flagging text that reads like instructions"),
    stop: t("Stopping"),
    error: t("Failed"),
  };
  return names[step] ?? step;
}

export function personalDataName(type) {
  const names = {
    PERSON: t("Name"),
    EMAIL_ADDRESS: t("Email address"),
    PHONE_NUMBER: t("Phone number"),
    CREDIT_CARD: t("Card number"),
    IBAN_CODE: t("Bank account"),
    US_SSN: t("Social security number"),
    CN_ID: t("Chinese ID number"),
    NATIONAL_ID: t("ID number"),
    PASSPORT: t("Passport number"),
    BANK_ACCOUNT: t("Account number"),
    DATE_OF_BIRTH: t("Date of birth"),
    LOCATION: t("Address"),
    IP_ADDRESS: t("IP address"),
    SECRET: t("Password or key"),
  };
  return names[type] ?? type[0] + type.slice(1).toLowerCase().replaceAll("_", " ");
}
