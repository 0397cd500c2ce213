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

export function stepName(step) {
  const names = {
    scrub: t("Masking personal data"),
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
  return names[type] ?? type;
}
