// Sentences that the server words, in English, for people with a terminal. Here they become the reader's.
import { MESSAGES } from "./chinese/messages/index.js";
import { language } from "./language.js";

const CLAUSE = /(.+?)([.;:])(?: +|$)|(.+)/g;
const FOR_A_TERMINAL = /`|(?<!\S)\(?--[a-z]|pip install|ragtrail\.yaml|RAGTRAIL_/;
const CLASS_OF_ERROR = / \(\w+(?:Error|Exception)\)/g;
const STOPS = { ".": "。", ";": "；", ":": "：", "": "" };

const withoutBlanks = (english) => english.replace(/\{\w+\}/g, "");
const TEMPLATES = Object.entries(MESSAGES)
  .sort(([a], [b]) => withoutBlanks(b).length - withoutBlanks(a).length)
  .map(([english, chinese]) => [new RegExp(`^${english.replace(/[.()*+?[\]]/g, "\\$&").replace(/\{(\w+)\}/g, "(?<$1>.+?)")}$`, "i"), chinese]);

/** Advice on commands is left out, unless it is `forOperator`. The server joins reasons freely, so each clause is translated alone. */
export function fromServer(message, { forOperator = false } = {}) {
  const all = [...(message ?? "").replace(CLASS_OF_ERROR, forOperator ? "$&" : "").matchAll(CLAUSE)].map(([, words, stop, last]) => [words ?? last, stop ?? ""]);
  const kept = all.filter(([words], index) => forOperator || index === 0 || !FOR_A_TERMINAL.test(words));
  const isChinese = language() === "zh";
  const clauses = kept.map(([written, stop], index) => {
    const [words, end] = [written.replaceAll("`", ""), index === kept.length - 1 ? all.at(-1)[1] : stop];
    return isChinese ? inChinese(words) + STOPS[end] : `${words}${end} `;
  });
  return clauses.join("").trim();
}

function inChinese(clause) {
  const [pattern, chinese] = TEMPLATES.find(([each]) => each.test(clause)) ?? [];
  return pattern ? chinese.replace(/\{(\w+)\}/g, (_, name) => inChinese(clause.match(pattern).groups[name])) : clause;
}
