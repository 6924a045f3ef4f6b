// A checked draft: its text, with each statement marked by its verdict, beside the evidence.

const { statements } = summary;
const statementsById = new Map(statements.map((statement) => [statement.id, statement]));

// In the order of the legend: the words, the style of its tag, and a sign, so that colour is not the only one.
const RESULTS = {
  contradicted: ["Contradicted", "fault", "✕"],
  unsupported: ["Unsupported", "warning", "?"],
  faulty: ["Fault found by code", "fault", "≠"],
  unjudged: ["Unjudged", "plain", ""],
  supported: ["Supported", "audited", ""],
  no_claim: ["No claim", "plain", ""],
};
const RESULT_MEANINGS = {
  supported: "A model judged that these words support it, and code found them in the source.",
  unjudged: "No model has judged what it means, so it has not passed.",
  no_claim: "It states nothing that a source could bear out.",
};

function resultOf({ verdict, findings }) {
  return findings.length && !["contradicted", "unsupported"].includes(verdict) ? "faulty" : verdict;
}

const isFaulty = (statement) => Boolean(RESULTS[resultOf(statement)][2]);
const hasClaim = (statement) => resultOf(statement) !== "no_claim";
const resultTag = (statement) => tag(RESULTS[resultOf(statement)][1], RESULTS[resultOf(statement)][0]);

function objections({ verdict, reason, read, findings }) {
  const judged = ["contradicted", "unsupported"].includes(verdict) && [
    reason,
    verdict === "unsupported" && read && ` (${read})`,
  ];
  return [...findings.map(([, message]) => withCode(message)), judged].filter(Boolean);
}

/** The draft's paragraphs, lists and tables, with `shown(statement)` for each of their statements. */
function draftText(shown) {
  const tags = { heading: "h2", item: "p.item", row: "p.cells", code: "p.code", paragraph: "p" };
  return [...Map.groupBy(statements, (statement) => statement.block).values()].map((some) =>
    h(
      tags[some[0].form],
      { dir: "auto" },
      some.map((statement) => [shown(statement), " "]),
    ),
  );
}

function statementWords(statement) {
  const sign = RESULTS[resultOf(statement)][2];
  const words =
    statement.form === "row"
      ? statement.text.split(" | ").map((text) => h("span.cell", text))
      : statement.text;
  return [
    words,
    h("span.signs", sign && h("span.sign.fault", { "aria-hidden": true }, sign), signMarks(statement.id)),
  ];
}

function resultLegend() {
  const groups = Map.groupBy(statements, resultOf);
  const key = ([result, [label, , sign]]) =>
    groups.has(result) &&
    h(`span.statement.${result}`, `${groups.get(result).length} ${label.toLowerCase()}`, sign && ` ${sign}`);
  return h("p.key", Object.entries(RESULTS).map(key));
}

class DraftView extends View {
  constructor() {
    super(h("article.split"), "Draft", linkTo({ view: "draft" }));
    this.inspector = new Inspector(this.link);
    this.links = new Map();
    this.nextButton = h("button.primary", {
      type: "button",
      "aria-keyshortcuts": "n",
      onclick: () => this.next(),
    });
    const link = (statement) => {
      const result = resultOf(statement);
      const element = h(`a.statement.${result}`, {
        href: linkToItem(statement.id),
        title: RESULTS[result][0],
      });
      return this.links.set(statement.id, element).get(statement.id);
    };
    const account = h(
      "div.account",
      summary.account.slice(1).map((line) => h("p", withCode(line))),
    );
    this.text = h("div.draft", h("div.leaf", h("h1.unseen", summary.name), draftText(link), account));
    fill(
      this.element,
      h("div.work", h("div.toolbar", resultLegend(), this.nextButton), this.text),
      this.inspector.element,
    );
    this.refresh();
  }

  get source() {
    return this.inspector.element.hidden ? null : this.inspector.source;
  }

  refresh(key) {
    for (const id of key ? [key] : this.links.keys())
      fill(this.links.get(id), statementWords(statementsById.get(id)));
    const isOpen = statements.some((statement) => isFaulty(statement) && !signing.isDone(statement.id));
    this.nextButton.textContent = isOpen ? "Next fault" : "Next unchecked statement";
  }

  show(fields) {
    this.links.get(this.chosen?.id)?.removeAttribute("aria-current");
    const statement = (this.chosen = statementsById.get(fields.get("statement")));
    if (!statement) return this.inspector.hide();
    const meaning =
      statement.verdict === "unjudged" && statement.reason
        ? sentence(statement.reason)
        : RESULT_MEANINGS[resultOf(statement)];
    this.inspector.show({
      heading: h("h2", resultTag(statement), h("span.aside", statement.loc)),
      content: [
        h("p.prose", { dir: "auto" }, statement.text),
        objections(statement).map((line) => banner(line)),
        meaning && h("p.aside", withCode(meaning)),
      ],
      box: signOffBox(statement.id, `${statement.loc}: ${statement.text}`),
      passages: statement.passages,
      path: statement.passages.length ? null : statement.findings.map(([, , path]) => path).find(Boolean),
    });
    this.links.get(statement.id).setAttribute("aria-current", true);
    bringIntoView(this.text, this.links.get(statement.id), true);
  }

  focus() {
    this.links.get(this.chosen?.id)?.focus({ preventScroll: true });
  }

  step(by) {
    const next = statements[this.chosen ? statements.indexOf(this.chosen) + by : 0];
    if (next) stepTo(next.id);
  }

  next() {
    const open = (test) =>
      nextAmong(statements, this.chosen, (other) => test(other) && !signing.isDone(other.id));
    const next = open(isFaulty) ?? open(hasClaim);
    if (next) stepTo(next.id);
    else notify("Every statement with a claim has been signed off.");
  }

  printout() {
    return kind.printout();
  }
}

const draftView = () => kept("draft", () => new DraftView());

function printedStatement(statement) {
  const said = [
    h("p.prose", statement.text),
    h("p", resultTag(statement), " ", h("span.loc", statement.loc)),
    objections(statement).map((line) => h("p.reason", line)),
    signatures(statement.id),
  ];
  const quotes = printedPassages(statement.passages);
  return [said, quotes.length ? quotes : h("p.aside", "No passage is cited.")];
}

const kind = {
  size: statements.filter(hasClaim).length,
  counts: (key) => hasClaim(statementsById.get(key)),
  views: new Map([["draft", { title: "Draft", make: draftView }]]),
  basisOf: (key) => statementsById.get(key)?.basis,
  next: async () => (await draftView()).next(),

  async viewFor(fields) {
    if (fields.has("file")) return documentView(fields.get("file"));
    const statement = statementsById.get(fields.get("statement"));
    if (!statement) return null;
    const paths = [
      ...statement.passages.map((passage) => passage.file),
      ...statement.findings.map(([, , path]) => path),
    ];
    await (await draftView()).inspector.load(paths);
    return draftView();
  },

  searchable: () => statements.map(({ text, loc, id }) => ({ text, where: loc, href: linkToItem(id) })),
  printChoices: () => [],

  printout() {
    const isPlain = (statement) => !hasClaim(statement) && !signatures(statement.id).length;
    const groups = [
      ["Faults", statements.filter(isFaulty)],
      ["The other statements", statements.filter((statement) => !isFaulty(statement) && !isPlain(statement))],
    ];
    const marked = (statement) => h(`span.statement.${resultOf(statement)}`, statementWords(statement));
    return [
      printedHead(`Check of ${summary.name}`, dayText(summary.writtenAt.slice(0, 10))),
      summary.account.map((line) => h("p", withCode(line))),
      section("The draft", resultLegend(), h("div.leaf", draftText(marked))),
      groups.map(
        ([title, some]) =>
          some.length > 0 &&
          besideQuotes(title, ["Statement", "The source’s words"], some.map(printedStatement)),
      ),
    ];
  },
};
