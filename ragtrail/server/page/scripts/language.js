// English phrases are their own keys; chinese.js translates them.
import { CHINESE } from "./chinese/index.js";
import { preference } from "./preferences.js";

const SECONDS = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3_600, minute: 60 };

export function language() {
  const tags = [preference("language"), ...navigator.languages].map((tag) => tag?.slice(0, 2).toLowerCase());
  return tags.find((tag) => tag === "en" || tag === "zh") ?? "en";
}

export function locale() {
  return language() === "zh" ? "zh-CN" : (navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag)) ?? "en");
}

/** A phrase in the reader's language. Of the forms "one|many", `values.count` picks one. */
export function t(phrase, values = {}) {
  const forms = ((language() === "zh" && CHINESE[phrase]) || phrase).split("|");
  return forms.at(values.count === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (_, name) => {
    return typeof values[name] === "number" ? number(values[name]) : values[name];
  });
}

export const number = (value) => value.toLocaleString(locale());
export const compact = (value) => value.toLocaleString(locale(), { notation: "compact", maximumSignificantDigits: 3 });
export const percent = (share) => share.toLocaleString(locale(), { style: "percent" });
export const moment = (iso) => new Date(iso).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

/** The server counts days and months in UTC. */
export function calendar(date, parts) {
  return new Date(date).toLocaleDateString(locale(), { ...parts, timeZone: "UTC" });
}

export function age(iso) {
  const seconds = (new Date(iso) - Date.now()) / 1000;
  const unit = Object.keys(SECONDS).find((name) => Math.abs(seconds) >= SECONDS[name]);
  return unit ? new Intl.RelativeTimeFormat(locale()).format(Math.trunc(seconds / SECONDS[unit]), unit) : t("just now");
}
