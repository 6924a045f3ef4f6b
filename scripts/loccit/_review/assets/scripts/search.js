// Search over file names, claims, cells or statements, and source text. Every word must occur; case and accents do not matter.

const RESULTS_AT_ONCE = 40;
const SNIPPET_REACH = 110;

function fold(text) {
  if (!/[^ -~]/.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[‘’]/g, "'").replace(/ς/g, "σ").replace(/\s/g, " ");
}

function patternsOf(query) {
  const terms = [...fold(query).matchAll(/["“„]([^"“”]+)["”“]|[^\s"“”„]+/g)].map((match) =>
    (match[1] ?? match[0]).trim(),
  );
  return terms
    .filter(Boolean)
    .map((term) => term.replace(/(?<=\d),(?=\d{3}(?!\d))/g, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .map((term) => new RegExp(term.replace(/ +/g, " +").replace(/(?<![\d.])\d{4,}/g, grouped), "g"));
}

/** A pattern for a number, however its thousands are set apart. */
const grouped = (digits) => digits.replace(/\B(?=(\d{3})+$)/g, "[,.' ]?");

const matchesAll = (folded, patterns) => patterns.every((pattern) => folded.search(pattern) >= 0);

/** Where the patterns match in `text` itself, whose length folding may change. */
function hitsIn(text, patterns) {
  const [starts, ends] = [[], []];
  let [folded, offset] = ["", 0];
  for (const character of text) {
    folded += fold(character);
    while (starts.length < folded.length) {
      starts.push(offset);
      ends.push(offset + character.length);
    }
    offset += character.length;
  }
  const matches = patterns.flatMap((pattern) => [...folded.matchAll(pattern)]);
  return matches
    .map((match) => [starts[match.index], ends[match.index + match[0].length - 1], "hit"])
    .sort((a, b) => a[0] - b[0]);
}

function snippet(text, hits) {
  const from = Math.max(
    text.lastIndexOf(" ", hits[0][0] - SNIPPET_REACH) + 1,
    hits[0][0] - 2 * SNIPPET_REACH,
  );
  const limit = hits[0][1] + 2 * SNIPPET_REACH;
  const to =
    limit < text.length ? Math.max(text.lastIndexOf(" ", limit), limit - SNIPPET_REACH) : text.length;
  const inside = hits
    .filter(([, end]) => end <= to)
    .map(([start, end, kind]) => [start - from, end - from, kind]);
  return [from > 0 && "… ", marked(text.slice(from, to), inside), to < text.length && " …"];
}

// The claims, cells or statements, each as its `text`, `where` it is, and its `href`.
let searchable = null;

async function searchView(query) {
  const patterns = patternsOf(query);
  const matches = (folded) => patterns.length > 0 && matchesAll(folded, patterns);
  searchable ??= (await kind.searchable()).map((item) => ({ ...item, folded: fold(item.text) }));
  const [files, passages] = [[], []];
  const all = await Promise.all(summary.files.map(bodyOf));
  for (const file of summary.files) {
    const body = all[file.index];
    body.foldedRows ??= (body.rows ?? []).map((row, unit) => (row ? fold(rowOf(body, unit).text) : ""));
    if (matches(fold(file.path))) files.push({ text: file.path, href: linkTo({ file: file.path }) });
    body.foldedRows.forEach((folded, unit) => {
      if (!matches(folded)) return;
      const { text, loc } = rowOf(body, unit);
      passages.push({ text, where: `${file.path} · ${loc}`, file, unit });
    });
  }
  const groups = [
    ["Files", files, "file"],
    [`${capital(NOUN)}s`, searchable.filter((item) => matches(item.folded)), NOUN],
    ["In the sources", passages, "passage"],
  ].filter((group) => group[1].length);
  const tally =
    groups.map(([, found, noun]) => count(found.length, noun)).join(", ") || "Nothing matches every word";
  announce(tally);
  return sheetView("Search", [
    h("h1", "Search"),
    h("p.byline", tally, " for ", h("q", query)),
    groups.map(([title, found]) => section(title, resultList(found, patterns))),
  ]);
}

function resultList(found, patterns) {
  const list = h("ul.results");
  const more = h("button", { type: "button", onclick: () => extend()[0].firstChild.focus() }, "Show more");
  function extend() {
    const shown = list.children.length;
    const added = found
      .slice(shown, shown + RESULTS_AT_ONCE)
      .map((result) => h("li", resultLink(result, patterns)));
    list.append(...added);
    more.hidden = list.children.length === found.length;
    return added;
  }
  extend();
  return [list, more];
}

/** A passage has no `href`: its link names the first of its hits. */
function resultLink({ text, where, href, file, unit }, patterns) {
  const hits = hitsIn(text, patterns);
  const [start, end] = hits[0] ?? [0, text.length];
  return h(
    "a.result",
    { href: href ?? linkTo({ file: file.path, mark: [unit, start, unit, end].join(".") }) },
    h("span.prose", { dir: "auto" }, hits.length ? snippet(text, hits) : text),
    where && h("bdi.where", where),
  );
}
