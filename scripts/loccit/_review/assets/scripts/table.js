// A table: its grid beside the chosen cell, its questions and method, and its printout.

const COLUMNS_TO_A_PAGE = 5;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// The quotes and notes of every cell. They are unpacked once the grid has been drawn.
const ROWS_TO_A_BLOCK = 50;
const detailOf = (cell) => cell.row.details[cell.column.index];

async function loadDetails(some = rows) {
  for (const row of some)
    row.details ??= (await blockOf(`details-${Math.floor(row.index / ROWS_TO_A_BLOCK)}`))[
      row.index % ROWS_TO_A_BLOCK
    ];
}

const cellsOf = (some) => some.flatMap((row) => columns.map((column) => cellAt(row, column)));

class TableView extends View {
  constructor() {
    super(h("article.split"), "Table", linkTo({ view: "table" }));
    this.grid = new Grid(() => this.drawTools());
    this.inspector = new Inspector(this.link);
    this.marked = rows.flatMap((row) =>
      columns.filter(({ index }) => row.cells[index][2].includes("r")).map((column) => cellAt(row, column)),
    );
    this.tally = h("p.byline", { role: "status" });
    this.nextButton = h("button.primary", {
      type: "button",
      "aria-keyshortcuts": "n",
      onclick: () => this.next(),
    });
    this.cellFilter = h(
      "select",
      { "aria-label": "Show the rows with such a cell", oninput: () => this.filterCells() },
      h("option", { value: "" }, "All rows"),
      [...CELL_FILTERS.keys()].map((name) => h("option", name)),
    );
    const tools = h("div.toolbar", this.cellFilter, this.tally, this.nextButton);
    fill(
      this.element,
      h("div.work", h("h1.unseen", summary.title), tools, this.grid.element),
      this.inspector.element,
    );
    this.grid.element.addEventListener("keydown", (event) => this.onArrow(event));
    this.grid.draw();
    this.drawTools();
  }

  get source() {
    return this.inspector.element.hidden ? null : this.inspector.source;
  }

  filterCells() {
    const passes = CELL_FILTERS.get(this.cellFilter.value);
    const test = (row) => columns.some((column) => passes(asCorrected(cellAt(row, column))));
    this.grid.filter("cells", passes && [this.cellFilter.value, test]);
  }

  drawTools() {
    const { shown, filters } = this.grid;
    const left = this.marked.filter(awaitsReview).length;
    if (!filters.has("cells")) this.cellFilter.value = "";
    fill(
      this.tally,
      filters.size > 0 && `${shown.length.toLocaleString("en")} of `,
      count(rows.length, "document"),
      filters.size > 0 && [" ", button("Show all", () => this.grid.clearFilters())],
      this.marked.length > 0 && [
        " · ",
        left > 0 && [flagMark(), " "],
        `${left ? left.toLocaleString("en") : "none"} left to review`,
      ],
    );
    this.nextButton.textContent = left ? "Next cell to review" : "Next unchecked cell";
  }

  async load(cell) {
    await loadDetails([cell.row]);
    await this.inspector.load([cell.row.path, ...detailOf(cell).passages.map((passage) => passage.file)]);
  }

  show(fields) {
    const cell = fields.has("cell") ? cellNamed(fields.get("cell")) : null;
    if (cell) this.inspector.show(this.inspected(cell));
    else this.inspector.hide();
    this.grid.choose(cell);
  }

  focus() {
    this.grid.focus();
  }

  inspected(cell) {
    const { column, row } = cell;
    const detail = detailOf(cell);
    const editor = (correction, propose) => cellEditor(cell, correction, propose);
    const about = `${row.path}, ${column.title}: ${answerText(cell)}`;
    const question = h("p.aside", { dir: "auto" }, column.question);
    return {
      heading: h("h2", h("span", column.title), h("bdi.aside", { title: row.path }, row.path)),
      content: [
        column.notes ? h("details", h("summary", question), h("p.aside", column.notes)) : question,
        h("p.verdict", answerOf(cell), " ", cellTags(cell, detail)),
        cell.state !== "answered" &&
          !cell.isCorrected &&
          !detail.reason &&
          h("p.aside", summary.meanings[cell.state]),
        detail.remark && h("p", { dir: "auto" }, detail.remark),
        detail.reason && h("p.banner.review", { dir: "auto" }, "⚑ ", detail.reason),
        row.remarks.filter((line) => !detail.reason.includes(line)).map((line) => banner(line)),
      ],
      box: signOffBox(cell.key, about, { editor, isCorrected: cell.isCorrected }),
      passages: detail.passages,
      label: detail.label,
      path: row.path,
    };
  }

  refresh(key) {
    if (key) this.grid.repaint(cellNamed(key));
    else this.grid.redraw();
    this.drawTools();
  }

  /** The marked cells first, and then all others, in the order shown. */
  next() {
    const cells = new Map(cellsOf(this.grid.shown).map((cell) => [cell.key, cell]));
    const after = (test) => nextAmong([...cells.keys()], this.grid.chosen?.key, test);
    const key = after((other) => awaitsReview(cells.get(other))) ?? after((other) => !signing.isDone(other));
    if (key) stepTo(key);
    else notify("Every cell that is shown has been signed off.");
  }

  move(down, across) {
    const { chosen, shown } = this.grid;
    const row = shown[chosen ? shown.indexOf(chosen.row) + down : 0];
    const column = columns[chosen ? chosen.column.index + across : 0];
    if (row && column) stepTo(cellAt(row, column).key);
  }

  onArrow(event) {
    if (!ARROWS[event.key] || !event.target.matches("tbody a") || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.move(...ARROWS[event.key]);
  }

  /** Along the row, and on into the next. */
  step(by) {
    const across = (this.grid.chosen?.column.index ?? 0) + by;
    if (columns[across]) this.move(0, by);
    else this.move(by, -by * (columns.length - 1));
  }

  stepFile(by) {
    this.move(by, 0);
  }

  printout() {
    return kind.printout({ quotes: true });
  }
}

function cellTags(cell, detail) {
  return [
    cell.isCorrected && tag("plain", "Corrected"),
    detail.upheld && tag("audited", "Audited", "A separate model read it again, and agreed"),
  ];
}

const tableView = () => kept("table", () => new TableView());

function methodSections() {
  const entry = ([name, text]) => [h("dt", { dir: "auto" }, name), h("dd", { dir: "auto" }, text)];
  const question = (column) =>
    entry([
      column.title,
      [column.question, column.notes && h("p.aside", column.notes), h("p.count", column.count)],
    ]);
  return [
    section("Questions", h("dl.terms", columns.map(question))),
    summary.method.map(([title, entries]) => section(title, h("dl.terms", entries.map(entry)))),
  ];
}

function printedAnswer(stored) {
  const cell = asCorrected(stored);
  return [
    answerOf(cell),
    cell.isCorrected && "*",
    " ",
    awaitsReview(cell) && flagMark(),
    signMarks(cell.key),
  ];
}

/** A wide table goes on several pages, each with the documents' names. */
function printedGrids(shown) {
  const size = Math.ceil(columns.length / Math.ceil(columns.length / COLUMNS_TO_A_PAGE));
  return [...Map.groupBy(columns, (column) => Math.floor(column.index / size)).values()].map((some) => {
    const cellIn = (cell) => h(awaitsReview(cell) ? "td.review" : "td", printedAnswer(cell));
    const line = (row) =>
      h(
        "tr",
        h("th", row.path),
        some.map((column) => cellIn(cellAt(row, column))),
      );
    const head = h(
      "tr",
      h("th", "Document"),
      some.map((column) => h("th", column.title)),
    );
    return h("table.sum", h("thead", head), h("tbody", shown.map(line)));
  });
}

function printedRow(row) {
  const line = (cell) => {
    const { passages, reason, remark } = detailOf(cell);
    const isChanged = asCorrected(cell) !== cell;
    const said = [
      h("p", h("strong", cell.column.title)),
      h("p.prose", isChanged && [h("del", answerText(cell)), " "], printedAnswer(cell)),
      remark && h("p.aside", remark),
      reason && h("p.reason", "⚑ ", reason),
      signatures(cell.key),
    ];
    const quotes = printedPassages(passages, row.path);
    const label = passages.length ? detailOf(cell).label : "No passage is cited.";
    return [said, [label && h("p.aside", label), quotes]];
  };
  const title = [row.path, row.remarks.map((remark) => h("p.reason", remark))];
  return besideQuotes(title, ["Answer", "The source’s words"], cellsOf([row]).map(line));
}

const kind = {
  size: rows.length * columns.length,
  views: new Map([
    ["table", { title: "Table", make: tableView }],
    [
      "method",
      {
        title: "Questions and method",
        content: () => [h("h1", "Questions and method"), pageNotice(), methodSections()],
      },
    ],
  ]),
  basisOf: (key) => cellNamed(key)?.basis,
  next: async () => (await tableView()).next(),
  afterFirstView: loadDetails,

  async viewFor(fields) {
    if (fields.has("file")) return documentView(fields.get("file"));
    const cell = cellNamed(fields.get("cell"));
    if (cell) await (await tableView()).load(cell);
    return cell && tableView();
  },

  async searchable() {
    await loadDetails();
    return cellsOf(rows).map((cell) => ({
      text: [`${cell.column.title}: ${answerText(cell)}`, detailOf(cell).remark].filter(Boolean).join(". "),
      where: cell.row.path,
      href: linkToItem(cell.key),
    }));
  },

  printChoices: () => [["quotes", "Each answer beside its quotes, after the table", true]],
  loadForPrint: loadDetails,

  printout({ quotes }) {
    const { shown = rows, filters = new Map() } = views.get("table")?.grid ?? {};
    const only = [...filters.values()].map(([words]) => words).join("; ");
    const isUnpacked = shown.every((row) => row.details);
    const documents = count(rows.length, "document");
    return [
      printedHead(
        summary.title,
        only ? `${shown.length} of ${documents}, filtered by ${only}` : documents,
        `Read ${dayText(summary.builtAt.slice(0, 10))}`,
      ),
      printedGrids(shown),
      h(
        "p.aside",
        "⚑ to review · ✓ signed off · ✎ has a comment · * set by a person · Absent: the whole file was read, and holds no answer.",
      ),
      quotes && !isUnpacked && banner("The quotes were still being unpacked. Print again to have them."),
      quotes && isUnpacked && h("div.new-page", shown.map(printedRow)),
      methodSections(),
    ];
  },
};
