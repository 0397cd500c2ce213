// Draws an answer's text, with the Markdown that a language model may have written.
// No link can be followed and no image is loaded: either could carry a document's text to another site.
import { h } from "../dom.js";
import { t } from "../language.js";
import { table } from "../parts.js";
import { listItem } from "./markdown.js";

const ITEM = /^( *)([-*+•](?= )|\d{1,3}(?:[.)](?= )|、)|[（(][一二三四五六七八九十\da-z]{1,3}[)）]) *(.*)$/;
const [ROW, RULE, HEADING, QUOTE] = [/^\s*\|.*\|\s*$/, /^\s*([-*_])( ?\1){2,}\s*$/, /^#{1,6} +(.*)/, /^> ?(.*)/];
// The bounds keep a line full of unclosed marks from taking quadratic time.
const INLINE = new RegExp(
  [
    /`(?<code>[^`]{1,500})`/,
    /!?\[(?<label>[^[\]]{1,500})\]\((?<target>[^()\s]{1,2000})\)/,
    / ?\[(?<number>\d{1,3})\]/,
    /(?<bold>\*\*|(?<!\w)__)(?<strong>\S(?:.{0,500}?\S)?\*?)\k<bold>/,
    /(?<![\w*])(?<slant>[*_])(?<em>[^\s*_](?:[^*_]{0,500}[^\s*_])?)\k<slant>(?![\w*])/,
    /~~(?<del>[^~]{1,500})~~/,
  ].map((pattern) => pattern.source).join("|"),
  "g",
);
const LEAD_IN = 12; // characters before a mark, by which it is recognised in a passage

/** `mark(number)` draws a citation. What stands so in the `quotable` passages is the document's own, and stays as it is. */
export function drawAnswer(text, mark, quotable = []) {
  const isQuoted = (piece) => quotable.some((each) => each.includes(piece));
  return text.split(/^```.*\n?/m).flatMap((part, index) => {
    if (index % 2) return [h("pre", part.trimEnd())];
    return part.split(/\n\s*\n/).filter((each) => each.trim()).map((each) => h("div", paragraph(each.trim(), { mark, isQuoted })));
  });
}

/** For lists and screen readers. */
export function inOneLine(text) {
  const blocks = h("div", drawAnswer(text, () => "")).querySelectorAll("p, li > *, th, td, pre");
  return [...blocks].map((each) => each.textContent).join(" ");
}

/** Each line stands alone, as a step must. Items that follow each other make one list, and rows one table. */
function paragraph(text, style) {
  const [lines, drawn] = [text.split("\n"), []];
  while (lines.length) {
    const end = lines.findIndex((each) => !ROW.test(each));
    const rows = lines.splice(0, end < 0 ? lines.length : end);
    if (rows.length) drawn.push(drawRows(rows, style));
    else addLine(drawn, lines.shift(), { ...style, isLast: !lines.length });
  }
  return drawn;
}

function drawRows(rows, style) {
  const cells = (row) => row.trim().split(/(?<!\\)\|/).slice(1, -1).map((cell) => inline(cell.trim().replaceAll("\\|", "|"), style));
  const [header = [], ...body] = rows.filter((row) => !/^[\s|:-]+$/.test(row)).map(cells);
  return table(t("Table"), header, body);
}

function addLine(drawn, line, style) {
  const [[, indent, bullet, words], [, title], [, quoted]] = [ITEM, HEADING, QUOTE].map((pattern) => line.match(pattern) ?? []);
  if (RULE.test(line)) return;
  if (bullet && drawn.at(-1)?.localName !== "ul") drawn.push(h("ul", { role: "list" }));
  if (bullet) drawn.at(-1).append(listItem(indent, bullet, inline(words, style)));
  else if (title) drawn.push(h("p", h("strong", inline(title, style))));
  else if (quoted !== undefined && !style.isQuoted(line.slice(0, LEAD_IN))) drawn.push(h("p.quotation", inline(quoted, style)));
  else drawn.push(h("p", inline(line, style)));
}

function inline(text, style) {
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    const [before, end] = [text.slice(done, match.index), match.index + match[0].length];
    const isClosing = style.isLast && end === text.length;
    if (!match.groups.number) nodes.push(before, span(match, style));
    else if (!isClosing && style.isQuoted(text.slice(Math.max(0, match.index - LEAD_IN), match.index ? end : end + LEAD_IN))) nodes.push(before, match[0]);
    else nodes.push(withMark(before, style.mark(Number(match.groups.number))));
    done = end;
  }
  return [nodes, text.slice(done)];
}

/** A mark takes the two characters before it along, so that it never starts a line. */
function withMark(before, mark) {
  const [last] = before.slice(-8).match(/[^\s>]{0,2}$/u);
  return [before.slice(0, before.length - last.length), h("span.together", last, mark)];
}

function span({ 0: written, groups: { code, label, target, strong, em, del } }, style) {
  if (code) return h("code", code);
  const inner = inline(label ?? strong ?? em ?? del, { ...style, isLast: false });
  if (label) return [inner, /^https?:/i.test(target) && target !== label && h("span.muted", ` (${target})`)];
  return style.isQuoted(written) ? written : h(strong ? "strong" : em ? "em" : "del", inner);
}
