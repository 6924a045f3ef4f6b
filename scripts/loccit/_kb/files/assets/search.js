// The search page. `searchIndex` holds [address, title, badges, text] for each section and card.
const PAGE_SIZE = 50;
const BEFORE_MATCH = 80;
const EXCERPT_LENGTH = 320;
const box = document.querySelector("nav input");
const [count, results, more] = ["count", "results", "more"].map((id) => document.getElementById(id));

// Case, accents, curly quotes and the separators in 2,400 do not matter.
const fold = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f\u2060]|(?<=\d),(?=\d{3})/g, "").replace(/’/g, "'").toLowerCase();
const entries = searchIndex.map(([address, title, badges, text]) => (
  { address, title, badges, text, foldedTitle: fold(title), folded: fold(`${title} ${text}`) }
));

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

function excerpt(text, words) {
  const pieces = text.split(/(?<= )/);
  const matches = (piece) => words.some((word) => fold(piece).includes(word));
  const first = Math.max(pieces.findIndex(matches), 0);
  let start = first;
  for (let length = 0; start > 0 && length < BEFORE_MATCH; ) length += pieces[--start].length;
  let end = start;
  for (let length = 0; end < pieces.length && (end <= first || length < EXCERPT_LENGTH); ) length += pieces[end++].length;
  const shown = pieces.slice(start, end).map((piece) => (matches(piece) ? element("mark", "", piece) : piece));
  return element("p", "", start ? "… " : "", ...shown, end < pieces.length ? "…" : "");
}

function card(entry, words) {
  const badges = entry.badges.flatMap((word) => [" ", element("span", `badge ${word.replace(" ", "-")}`, word)]);
  const header = element("header", "", element("strong", "", entry.title), element("span", "", ...badges));
  return Object.assign(element("a", "card", header, excerpt(entry.text, words)), { href: entry.address });
}

function show(limit) {
  const words = fold(box.value).replace(/["“”]/g, " ").split(/\s+/).filter(Boolean);
  const inTitle = (entry) => words.filter((word) => entry.foldedTitle.includes(word)).length;
  const found = words.length ? entries.filter((entry) => words.every((word) => entry.folded.includes(word))) : [];
  found.sort((one, other) => inTitle(other) - inTitle(one));
  count.textContent = words.length
    ? `${found.length.toLocaleString("en")} result(s) with every word of “${box.value.trim()}”.`
    : "Type words to find in the pages, claims, quotes and sources.";
  results.replaceChildren(...found.slice(0, limit).map((entry) => card(entry, words)));
  more.hidden = found.length <= limit;
  more.onclick = () => show(limit + PAGE_SIZE);
  // Back returns to the same list.
  history.replaceState({ limit }, "", `?${new URLSearchParams({ q: box.value })}`);
}

box.value = new URLSearchParams(location.search).get("q") ?? "";
box.addEventListener("input", () => show(PAGE_SIZE));
show(history.state?.limit ?? PAGE_SIZE);
if (!box.value) box.focus();
