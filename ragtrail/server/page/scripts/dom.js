// The only place that makes elements. Strings become text nodes, so no data is ever parsed as markup.
import { masked, unmarked } from "./reading/pseudonyms.js";

const READ_OUT = ["title", "aria-label"];

/** `h("p.note", {title: "…", onclick() {}}, "text", node)`. The attributes may be left out. */
export function h(spec, ...content) {
  return build((tag) => document.createElement(tag), spec, content);
}

export function svg(spec, ...content) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), spec, content);
}

function build(create, spec, content) {
  const [tag, ...classes] = spec.split(".");
  const element = create(tag);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) set(element, name, value);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, content);
}

function set(element, name, value) {
  if (value === null || value === undefined) return;
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name.startsWith("--")) element.style.setProperty(name, value);
  else if (READ_OUT.includes(name)) element.setAttribute(name, unmarked(String(value)));
  else if (name.startsWith("aria-")) element.setAttribute(name, value);
  else if (value !== false) element.setAttribute(name, value === true ? "" : value);
}

/** Replace an element's children. Whatever is false, 0, empty or missing is left out, so `count && node` works. */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat(Infinity)) if (child) element.append(...nodesFor(element, child));
  return element;
}

/** What is typed into a field goes back to the server, so there pseudonyms stay as they are. */
function nodesFor(parent, child) {
  if (typeof child !== "string" || !child.includes("<") || parent.localName === "textarea") return [child];
  return parent.localName === "option" || parent instanceof SVGElement ? [unmarked(child)] : masked(child);
}

/** A link to another site, or null unless its address is http or https. */
export function outside(address, label, spec = "a") {
  if (!/^https?:\/\//i.test(address ?? "")) return null;
  return h(spec, { href: address, title: address, target: "_blank", rel: "noopener noreferrer" }, label);
}

/** Tell screen readers of something that has happened away from the focus. */
export function announce(text) {
  fill(document.getElementById("spoken"), h("p", text));
}

/** Open a modal dialog. The browser keeps the focus inside it and gives it back afterwards. */
export function openDialog(dialog) {
  let pressed = null;
  // Selecting text and letting go over the backdrop is also a click on the dialog itself.
  dialog.addEventListener("pointerdown", (event) => (pressed = event.target));
  dialog.addEventListener("click", (event) => event.target === dialog && pressed === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
