// Draws the parsers' Markdown dialect (pipelines/parsers/base.py) as elements and text nodes.
// Every piece keeps its offset in the text, in UTF-16 units, so that a highlight can begin and end anywhere.
import { h, outside } from "../dom.js";
import { t } from "../language.js";
import { table } from "../parts.js";
import { PSEUDONYM } from "./pseudonyms.js";

// The bounds keep a line full of unclosed marks from taking quadratic time.
const INLINE = new RegExp(
  [
    PSEUDONYM,
    /(?<image>!?)\[(?<label>[^[\]\n]{0,500})\]\((?<target>(?:[^()\n]|\([^()\n]{0,200}\)){0,2000})\)/,
    /`(?<literal>[^`\n]{1,500})`/,
  ].map((pattern) => pattern.source).join("|"),
  "g",
);
const STARTS = {
  heading: /^(#{1,6}) /,
  list: /^( *)(-|\d{1,9}[.)]) +/,
  table: /^\|.*\|$/,
};

/** Marks for the words of `text` that begin with a word of `query`. A pseudonym stays whole. */
export function wordsIn(text, query) {
  const segments = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(query)].map((each) => each.segment);
  const all = segments.filter((word) => /^[\p{L}\p{N}]{2,}$/u.test(word));
  const isChinese = (word) => /^\p{Script=Han}+$/u.test(word);
  // In a whole question, short words such as "the" would mark too much.
  const words = all.filter((word) => all.length <= 3 || word.length >= 4 || isChinese(word) || word === word.toUpperCase());
  if (!words.length) return [];
  const patterns = words.map((word) => (isChinese(word) ? word : `(?<![a-z\\d])${word}${word.length < 4 ? "(?![a-z\\d])" : "[a-z]*"}`));
  const found = [...text.matchAll(new RegExp([PSEUDONYM.source, ...patterns].join("|"), "giu"))];
  return found.filter((match) => !match.groups.type).map((match) => ({ start: match.index, end: match.index + match[0].length, name: "word" }));
}

/** `marks` are `{start, end, name}`, and the first that covers a piece names its class. Only lines `within` are drawn. */
export function drawDocument(text, marks = [], within = { start: 0, end: text.length }) {
  const isShown = (line) => line.start + line.text.length >= within.start && line.start <= within.end;
  return blocks(text).flatMap(({ kind, lines }) => {
    if (!lines.some(isShown)) return [];
    const shown = lines.filter((line, index) => isShown(line) || (kind === "table" && index === 0));
    return DRAW[kind](shown, marks);
  });
}

function blocks(text) {
  const found = [];
  let [start, last, isFenced] = [0, null, false];
  for (const content of text.split("\n")) {
    const line = { text: content, start };
    start += content.length + 1;
    if (content.startsWith("```")) [isFenced, last] = [!isFenced, null];
    else if (!isFenced && !content.trim()) last = null;
    else {
      const kind = isFenced ? "code" : (Object.keys(STARTS).find((name) => STARTS[name].test(content)) ?? "paragraph");
      if (last?.kind !== kind) found.push((last = { kind, lines: [] }));
      last.lines.push(line);
    }
  }
  return found;
}

const from = (piece, offset, length = Infinity) => ({ ...piece, text: piece.text.slice(offset, offset + length), start: piece.start + offset });
const after = (line, kind) => from(line, line.text.match(STARTS[kind])[0].length);
const joined = (lines) => lines.map((line, index) => [index > 0 && "\n", line]);

const DRAW = {
  paragraph: (lines, marks) => h("p", joined(lines.map((line) => inline(line, marks)))),
  code: (lines, marks) => h("pre", joined(lines.map((line) => marked(line, marks)))),
  // The panel's own title is the h2.
  heading: (lines, marks) => lines.map((line) => h(`h${Math.min(line.text.indexOf(" ") + 2, 6)}`, inline(after(line, "heading"), marks))),
  list: (lines, marks) => h("ul", { role: "list" }, lines.map((line) => item(line, marks))),
  table(lines, marks) {
    const rows = lines.filter((line, index) => index !== 1 || !/^\|( --- \|)+$/.test(line.text));
    const [header, ...body] = rows.map((row) => cells(row).map((cell) => inline(cell, marks)));
    return table(t("Table"), header, body);
  },
};

function item(line, marks) {
  const [, indent, bullet] = line.text.match(STARTS.list);
  return listItem(indent, bullet, inline(after(line, "list"), marks));
}

export function listItem(indent, bullet, content) {
  const shown = h("span", { "aria-hidden": bullet.length === 1 }, bullet.length === 1 ? "•" : bullet);
  return h("li", { "--depth": Math.min(indent.length / 2, 6) }, shown, h("div", content));
}

function cells(row) {
  const bars = [...row.text.matchAll(/(?<!\\)\|/g)].map((match) => match.index);
  return bars.slice(1).map((end, index) => from({ ...row, isCell: true }, bars[index] + 1, end - bars[index] - 1));
}

function inline(piece, marks) {
  const nodes = [];
  let done = 0;
  for (const match of piece.text.matchAll(INLINE)) {
    nodes.push(marked(from(piece, done, match.index - done), marks));
    nodes.push(span(from(piece, match.index, match[0].length), match.groups, marks));
    done = match.index + match[0].length;
  }
  return [nodes, marked(from(piece, done), marks)];
}

function span(piece, { image, label, target, literal }, marks) {
  if (literal) return h("code", marked(from(piece, 1, literal.length), marks));
  if (label === undefined) return marked(piece, marks);
  const words = inline(from(piece, image.length + 1, label.length), marks);
  // An image is never loaded, and an address that has lost a value to the scrubber leads nowhere.
  if (image) return h("span.muted", words);
  return (!PSEUDONYM.test(target) && outside(target.split(" ")[0], words)) || h("span.unlinked", { title: target }, words);
}

function marked({ text, start, isCell }, marks) {
  const inside = marks.flatMap((mark) => [mark.start - start, mark.end - start]).filter((cut) => cut > 0 && cut < text.length);
  const cuts = [...new Set([0, ...inside, text.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const [at, part] = [start + cuts[index], text.slice(cuts[index], end)];
    const nodes = isCell ? part.replaceAll("\\|", "|") : part;
    const mark = marks.find((each) => each.start <= at && at < each.end);
    return mark ? h(`mark.${mark.name}`, nodes) : nodes;
  });
}
