// Building elements. Strings only ever become text nodes, so a source cannot add markup.

const byId = (id) => document.getElementById(id);

/** `h("a.cite", {href}, "text", child, [more])`. The attributes are optional; empty children are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const sentence = (text) => capital(text).replace(/(?<![.!?])$/, ".");
const tag = (kind, text, title) => h(`span.tag.${kind}`, { title }, text);
const banner = (...text) => h("p.banner", text);
const button = (label, onclick) => h("button", { type: "button", onclick }, label);
const section = (title, ...content) => h("section", h("h2", title), content);
const bulletList = (lines) =>
  h(
    "ul.bullets",
    lines.map((line) => h("li", { dir: "auto" }, line)),
  );

/** Messages put commands in backticks, and name flags bare. */
const withCode = (text) =>
  text
    .split(/(`[^`]+`|(?<= )--[a-z-]+)/)
    .map((part, index) => (index % 2 ? h("code.term", part.replaceAll("`", "")) : part));

/** `text` with each [start, end, class] of `ranges` in a <mark>. Ranges may overlap. */
const marked = (text, ranges) => markedPart(text, ranges, 0, text.length);

function markedPart(text, ranges, from, to) {
  const inner = ranges.flatMap(([start, end]) => [start, end]).filter((at) => from < at && at < to);
  const cuts = [...new Set([from, to, ...inner])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const kinds = new Set(
      ranges.filter((range) => range[0] <= start && end <= range[1]).map((range) => range[2]),
    );
    const part = text.slice(start, end);
    return kinds.size ? h(`mark.${[...kinds].join(".")}`, { "data-at": start }, part) : part;
  });
}

/** Scroll `pane` alone, so that `element` stands in its upper part. */
function bringIntoView(pane, element, onlyIfHidden = false) {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (onlyIfHidden && inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  pane.scrollTop += inner.top - outer.top - Math.max((outer.height - inner.height) * 0.35, 12);
}

function announce(text) {
  byId("announcer").textContent = text;
}

let noticeTimer;

/** A few words that everyone gets, for a moment. */
function notify(text) {
  byId("toast").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(byId("toast")), 4000);
}

function copyButton(label, textOf) {
  async function copy({ currentTarget: button }) {
    try {
      await navigator.clipboard.writeText(textOf());
      button.textContent = "Copied";
      announce("Copied");
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      prompt("Copy this:", textOf());
    }
  }
  return h("button", { type: "button", onclick: copy }, label);
}

function dateText(timestamp) {
  const date = new Date(timestamp);
  return isNaN(date) ? timestamp : date.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
}

/** Browsers may refuse storage to a file on disk. */
function preference(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`loccit-${name}`, value);
    return localStorage.getItem(`loccit-${name}`);
  } catch {
    return null;
  }
}
