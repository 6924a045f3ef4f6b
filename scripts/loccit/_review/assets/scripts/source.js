// A source's text, with its cited words marked.

// A longer source is shown a stretch at a time, so that any file opens at once.
const STRETCH = 300;

class SourceText {
  constructor(body) {
    this.body = body;
    this.rows = new Map();
    this.chosen = [];
    this.cited = new Map();
    for (const claim of body.claims ?? body.quoted) {
      for (const mark of [...claim.marks, ...(claim.cites ?? [])].map(parseMark)) {
        for (let unit = mark.first; unit <= mark.last; unit++) {
          if (!this.cited.has(unit)) this.cited.set(unit, []);
          this.cited.get(unit).push({ mark, claim });
        }
      }
    }
    // The units that the page carries, in order.
    this.units = [...body.rows.keys()].filter((unit) => body.rows[unit] !== null);
    this.element = h(
      `div.text.${body.fixedWidth ? "fixed" : "flowing"}.${body.isGrid ? "grid" : body.kind}-kind`,
      {
        role: "region",
        "aria-label": "Source text",
        tabindex: 0,
        onclick: (event) => this.chooseClaimAt(event.target),
      },
    );
  }

  /** Highlight `marks`, and scroll to the first. */
  choose(marks) {
    const before = this.chosen;
    this.chosen = marks.map(parseMark);
    this.uncited = undefined;
    for (const row of this.element.querySelectorAll(".uncited")) row.classList.remove("uncited");
    for (const [unit, row] of this.rows) {
      const touches = (mark) => mark.first <= unit && unit <= mark.last;
      if (before.some(touches) || this.chosen.some(touches)) this.paint(unit, row);
    }
    if (this.chosen.length) this.goTo(this.chosen[0].first, true);
    else if (!this.rows.size) this.show(0, STRETCH);
  }

  goTo(unit, toMark = false) {
    const position = Math.max(
      this.units.findLastIndex((other) => other <= unit),
      0,
    );
    if (!this.rows.has(this.units[position])) {
      const from = Math.max(Math.min(position - STRETCH / 4, this.units.length - STRETCH), 0);
      this.show(from, from + STRETCH);
    }
    const target =
      (toMark && this.element.querySelector("mark.chosen")) || this.rows.get(this.units[position]);
    if (target) bringIntoView(this.element, target);
    if (target && this.body.isGrid) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Go to the next rows that nothing cites, headings and blank lines apart. Returns the first, if any. */
  nextUncited() {
    const units = this.units.filter((unit) => this.cited.has(unit) || this.hasSubstance(unit));
    const starts = units.filter(
      (unit, index) => !this.cited.has(unit) && (!index || this.cited.has(units[index - 1])),
    );
    const from = this.uncited ?? this.chosen[0]?.first ?? -1;
    this.uncited = starts.find((unit) => unit > from) ?? starts[0];
    if (this.uncited === undefined) return undefined;
    const end = units.find((unit) => unit > this.uncited && this.cited.has(unit)) ?? Infinity;
    this.goTo(this.uncited);
    for (const [unit, row] of this.rows) row.classList.toggle("uncited", this.uncited <= unit && unit < end);
    const row = this.rows.get(this.uncited);
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
    const place = `${starts.indexOf(this.uncited) + 1} of ${starts.length}`;
    notify(`Uncited stretch ${place}, from ${rowOf(this.body, this.uncited).loc}`);
    return this.uncited;
  }

  hasSubstance(unit) {
    const { text, flags } = rowOf(this.body, unit);
    return /[\p{L}\p{N}]/u.test(text) && !flags.includes("r") && !this.isHeading(unit);
  }

  isHeading(unit) {
    const { text, flags } = rowOf(this.body, unit);
    return flags.includes("h") || (!this.body.fixedWidth && /^#{1,6} /.test(text));
  }

  /** All of it, apart from this one's place on the screen. */
  whole() {
    const copy = new SourceText(this.body);
    copy.show(0, copy.units.length);
    return copy.element;
  }

  show(from, to) {
    this.rows.clear();
    this.range = [from, to];
    const units = this.units.slice(from, to);
    const isEnd = to >= this.units.length;
    const previous = new Map(units.map((unit, index) => [unit, this.units[from + index - 1] ?? -1]));
    const before = (unit) => (previous.has(unit) ? this.between(previous.get(unit), unit) : []);
    const more = (label, start, end, anchor) => {
      const extend = () => {
        this.show(start, end);
        this.goTo(anchor);
        this.element.focus();
      };
      return h("button.more", { type: "button", onclick: extend }, label);
    };
    fill(
      this.element,
      from > 0 && more("Show earlier text", Math.max(from - STRETCH * 4, 0), to, units[0]),
      this.body.isGrid ? this.grids(units, before) : units.map((unit) => [before(unit), this.row(unit)]),
      isEnd
        ? this.between(units.at(-1) ?? -1, this.body.rows.length)
        : more("Show later text", from, to + STRETCH * 4, units.at(-1)),
      !this.body.rows.length && !this.body.holes.length && h("p.aside", "The file holds no text."),
    );
  }

  /** A table for each sheet. Its headings are shown wherever the stretch starts. */
  grids(units, before) {
    this.sheets ??= sheetsOf(this.body, this.units);
    return [...Map.groupBy(units, (unit) => this.sheets.get(unit))].map(([sheet, some]) => {
      const letters = Array.from({ length: sheet.width }, (_, at) => h("th", columnLetters(sheet.left + at)));
      const line = (unit) => {
        const missing = before(unit).flat().filter(Boolean);
        return [
          missing.length > 0 && h("tr", h("td", { colspan: sheet.width + 1 }, missing)),
          this.row(unit),
        ];
      };
      return [
        sheet.name && h("h2.sheet-name", h("span", sheet.name)),
        h(
          "table.cells",
          h("thead", h("tr", h("td"), letters)),
          h("tbody", (sheet.headings < some[0] ? [sheet.headings, ...some] : some).map(line)),
        ),
      ];
    });
  }

  /** What is missing between two units. */
  between(previous, unit) {
    const holes = this.body.holes.filter(([at]) => previous < at && at <= unit);
    return [
      unit - previous > 1 &&
        h(
          "p.cut",
          `${count(unit - previous - 1, "uncited row")} left off this page, because the file is very long`,
        ),
      holes.map(([, loc, reason]) => h("p.hole", h("strong", `Unread (${loc}): `), reason)),
    ];
  }

  row(unit) {
    const { text, loc, flags, marks } = rowOf(this.body, unit);
    const isUnread = this.body.unreadUnits.some(([first, last]) => first <= unit && unit <= last);
    const isHeading = this.body.isGrid ? this.sheets.get(unit).headings === unit : this.isHeading(unit);
    const kinds = [
      isHeading && "heading",
      flags.includes("r") && "running",
      isUnread && "unread",
      !text.trim() && "blank",
    ];
    const label = [
      this.body.isGrid ? String(cellsAt(loc).row) : loc,
      flags.includes("o") && " OCR",
      ...new Set(marks.map(([, , kind]) => ` ${kind}`)),
      isUnread && h("span.unseen", " unread"),
    ];
    const row = h(
      [this.body.isGrid ? "tr" : "div.row", ...kinds.filter(Boolean)].join("."),
      { "data-unit": unit },
      h(this.body.isGrid ? "th.loc" : "span.loc", { title: loc }, label),
      !this.body.isGrid && h("span.words", { dir: "auto" }),
    );
    this.rows.set(unit, row);
    this.paint(unit, row);
    return row;
  }

  paint(unit, row) {
    const { text, loc, marks } = rowOf(this.body, unit);
    const ranges = [
      ...marks.map(([start, end, kind]) => [start, end, `is-${kind}`]),
      ...(this.cited.get(unit) ?? []).map(({ mark }) => [...this.rangeIn(unit, mark), "cited"]),
      ...this.chosen
        .filter((mark) => mark.first <= unit && unit <= mark.last)
        .map((mark) => [...this.rangeIn(unit, mark), "chosen"]),
    ];
    if (this.body.isGrid)
      fill(row, row.firstChild, gridCells(text, ranges, cellsAt(loc), this.sheets.get(unit)));
    else fill(row.lastChild, ranges.length ? marked(text, ranges) : text);
  }

  rangeIn(unit, mark) {
    const { length } = rowOf(this.body, unit).text;
    return [
      unit === mark.first ? Math.min(mark.start, length) : 0,
      unit === mark.last ? Math.min(mark.end, length) : length,
    ];
  }

  /** A click on cited words chooses their claim; another click, the next claim on the same words. */
  chooseClaimAt(target) {
    if (!target.matches("mark.cited") || !getSelection().isCollapsed) return;
    const unit = Number(target.closest("[data-unit]").dataset.unit);
    const covers = ({ mark }) => {
      const [start, end] = this.rangeIn(unit, mark);
      return start <= target.dataset.at && target.dataset.at < end;
    };
    const links = [
      ...new Set(
        this.cited
          .get(unit)
          .filter(covers)
          .map(({ claim }) => linkToItem(claim.id)),
      ),
    ];
    location.hash = links[(links.indexOf(location.hash) + 1) % links.length];
  }
}
