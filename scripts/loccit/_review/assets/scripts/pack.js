// A pack: its views, the way to each claim, and its printout.

const pack = summary;
const claimLine = (claim) => [claim.name, claim.text].filter(Boolean).join(": ");

let filesByClaim = null;

function fileOfClaim(id) {
  filesByClaim ??= new Map([
    ...Object.entries(pack.struck).map(([struck, path]) => [struck, fileNamed(path)]),
    ...pack.files.flatMap((file) => idsOf(file).map((other) => [other, file])),
  ]);
  return filesByClaim.get(id);
}

const idsOf = (file) => file.ids.split(" ").filter(Boolean);

/** A link to a place: `{file, loc, found}` with its `claim`, its `mark`, or both. */
function citation(place) {
  const { file, claim, mark } = place;
  const href = linkTo({ ...(claim ? { claim } : { file }), ...(mark && { mark }) });
  const link = h(
    "a.cite",
    { href, title: `${file} (${place.loc})` },
    h("bdi", baseName(file)),
    " ",
    h("span", place.loc),
  );
  return [link, !place.found && tag("warning", "Not found in the source now")];
}

const STATES = {
  changed: "Changed since the build",
  gone: "Gone since the build",
  new: "Added since the build",
  unreadable: "Not read",
};
const stateTag = (file) => file.state !== "current" && tag("warning", STATES[file.state]);

function fileLink(file) {
  const cut = file.path.lastIndexOf("/") + 1;
  const name = h("bdi", h("span.folder", file.path.slice(0, cut)), file.path.slice(cut));
  return h(
    "li",
    h("a", { href: linkTo({ file: file.path }), title: file.path }, name, stateTag(file), strip(file)),
  );
}

/** The words of a mark, with whatever the source strikes out or hides shown so. */
function wordsAt(body, mark) {
  const { first, start, last, end } = parseMark(mark);
  const units = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  return units.map((unit) => {
    const { text, marks, flags } = rowOf(body, unit);
    const [from, to] = [unit === first ? start : 0, unit === last ? end : text.length];
    const ranges = marks.map(([one, other, style]) => [one, other, `is-${style}`]);
    return !flags.includes("r") && [unit > first && " ", markedPart(text, ranges, from, to)];
  });
}

function printedFile(file, body, withSource) {
  const line = (claim) => {
    const said = [
      claim.name && h("p", h("strong", claim.name)),
      h("p.prose", claim.text),
      h(
        "p",
        claimTags(claim).map((mark) => mark && [mark, " "]),
      ),
      signatures(claim.id),
    ];
    const quotes = claim.marks.map((mark) => printedQuote(wordsAt(body, mark), claim.loc));
    if (claim.lostQuote)
      return [said, [h("p.reason", "No longer in the source:"), printedQuote(claim.lostQuote, claim.loc)]];
    return [said, quotes.length ? quotes : printedQuote(null, claim.loc)];
  };
  const title = [
    file.path,
    " ",
    stateTag(file),
    h("p.aside", [count(file.claims, "claim"), stripText(file)].join(" · ")),
  ];
  return [
    besideQuotes(title, body.claims.length ? ["Claim", "The source’s words"] : [], body.claims.map(line)),
    h("div.after", noteBanners(file, body), noteRemarks(file, body)),
    withSource && body.rows && section(`The text of ${file.path}`, new SourceText(body).whole()),
  ];
}

let allBodies = null;

const kind = {
  size: total("claims"),
  views: new Map([
    ["overview", { title: "Overview", content: overview }],
    ["conflicts", { title: "Conflicts", content: conflictsView, size: pack.conflicts.items.length }],
    ["timeline", { title: "Timeline", content: timelineView, size: timeline().bullets.length }],
    ["totals", { title: "Totals", content: totalsView, size: pack.totals.length }],
  ]),
  fileLinks: () => pack.files.map(fileLink),
  basisOf: (id) => (Object.hasOwn(pack.struck, id) ? undefined : fileOfClaim(id)?.basis.concat(id)),
  beforePrint: paintStrips,

  async viewFor(fields) {
    const file = fields.has("claim")
      ? fileOfClaim(keyNow(fields.get("claim")))
      : fileNamed(fields.get("file"));
    return file && kept(`file ${file.path}`, async () => new FileView(file, await bodyOf(file)));
  },

  /** From the chosen claim or the open file, and on into the next. */
  next() {
    const ids = pack.files.flatMap(idsOf);
    const from = view.chosen?.id ?? (view.file && ids[ids.indexOf(idsOf(view.file)[0]) - 1]);
    const id = nextAmong(ids, from, (other) => !signing.isDone(other));
    if (id) stepTo(id);
    else notify("Every claim has been signed off.");
  },

  stepFile(by) {
    const next = pack.files[view.file ? view.file.index + by : 0];
    if (next) location.hash = linkTo({ file: next.path });
  },

  async searchable() {
    await this.loadForPrint();
    return pack.files.flatMap((file) =>
      allBodies[file.index].claims.map((claim) => ({
        text: claimLine(claim),
        where: `${file.path} · ${claim.loc}`,
        href: linkToItem(claim.id),
      })),
    );
  },

  printChoices: () =>
    [
      view.file && ["one", `Only ${baseName(view.file.path)}`, true],
      !pack.medical && ["sources", "Add the whole text of the sources", false],
    ].filter(Boolean),

  async loadForPrint() {
    allBodies = await Promise.all(pack.files.map(bodyOf));
  },

  printout({ one, sources }) {
    if (one) return view.printout(sources);
    const parts = [...this.views.values()]
      .filter(({ content, size }) => content && size !== 0)
      .map(({ content }) => h("article.sheet", content()));
    for (const folded of parts.flatMap((part) => [...part.querySelectorAll("details")])) folded.open = true;
    const files = pack.files.map((file) => printedFile(file, allBodies[file.index], sources));
    return [parts, h("div.new-page", printedHead("Every claim beside its quote"), files)];
  },
};
