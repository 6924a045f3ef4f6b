// The grid of a table. Only the rows near the window are drawn, so that any table opens at once.

const ROWS_DRAWN_WHOLE = 40;
const ROWS_TO_SPARE = 4;
const MOST_VALUES_LISTED = 25;
// In rem, by the column's type.
const WIDTHS = { text: 12, list: 13, choice: 7.5, money: 9.5, yes_no: 7 };
const NARROW_WIDTH = 7.75;

// Each leaves the rows in which some cell passes it. They are applied when chosen, so a tick hides no row.
const CELL_FILTERS = new Map([
  ["To review", awaitsReview],
  ["Not signed off", (cell) => !signing.isDone(cell.key)],
  ["Signed off", (cell) => signing.isDone(cell.key)],
  ["Corrected", (cell) => cell.isCorrected],
  ["With a comment", (cell) => signing.entriesOn(cell.key).some((entry) => entry.comment)],
]);

class Grid {
  /** `onChange` is called when other rows are shown, or in another order. */
  constructor(onChange) {
    this.onChange = onChange;
    this.shown = rows;
    this.drawn = new Map();
    // By the column, or by "text" or "cells": a filter's words, and the test that a row must pass.
    this.filters = new Map();
    this.sorting = null;
    this.isLong = rows.length > ROWS_DRAWN_WHOLE;
    this.body = h("tbody");
    this.head = h(
      "tr",
      this.heading(null),
      columns.map((column) => this.heading(column)),
    );
    const width = (column) => h("col", { style: { width: `${WIDTHS[column.type] ?? NARROW_WIDTH}rem` } });
    this.table = h(
      "table",
      h("colgroup", h("col.names"), columns.map(width)),
      h("thead", this.head),
      this.body,
    );
    this.element = h(
      this.isLong ? "div.grid.long" : "div.grid",
      { role: "region", "aria-label": "Table" },
      this.table,
    );
    if (!this.isLong) return;
    this.element.addEventListener("scroll", () => this.draw());
    addEventListener("resize", () => this.draw());
  }

  heading(column) {
    const sort = h(
      "button.sort",
      { type: "button", title: column?.question },
      h("span", column?.title ?? "Document"),
    );
    sort.addEventListener("click", () => this.sort(column));
    return h("th", { scope: "col" }, sort, column ? this.columnFilter(column) : this.textFilter());
  }

  textFilter() {
    const input = h("input", {
      type: "search",
      placeholder: "Filter rows",
      "aria-label": "Filter rows by their words",
    });
    input.addEventListener("input", () => {
      const patterns = patternsOf(input.value);
      const words = (row) =>
        fold([row.path, ...columns.map((c) => answerText(asCorrected(cellAt(row, c))))].join(" "));
      const test = (row) => matchesAll(words(row), patterns);
      this.filter("text", patterns.length > 0 && [`“${input.value.trim()}”`, test]);
    });
    return input;
  }

  /** Its choices are listed when it is first used. */
  columnFilter(column) {
    const select = h(
      "select",
      { "aria-label": `Filter by ${column.title}` },
      h("option", { value: "" }, "All"),
    );
    const tests = new Map();
    const list = () => {
      if (select.value) return;
      const cells = rows.map((row) => asCorrected(cellAt(row, column)));
      const values = new Set(cells.filter((cell) => cell.state === "answered").map(answerText));
      const groupOf = (cell) =>
        cell.state === "answered" && values.size <= MOST_VALUES_LISTED ? answerText(cell) : `[${cell.state}]`;
      tests.clear();
      for (const group of [...new Set(cells.map(groupOf))].sort(collator.compare))
        tests.set(group, (cell) => groupOf(cell) === group);
      if (cells.some(awaitsReview)) tests.set("⚑ To review", awaitsReview);
      const option = ([value, test]) => h("option", { value }, `${value} (${cells.filter(test).length})`);
      fill(select, select.firstChild, [...tests].map(option));
    };
    for (const type of ["focus", "pointerenter"]) select.addEventListener(type, list);
    select.addEventListener("input", () => {
      const passes = tests.get(select.value);
      const test = (row) => passes(asCorrected(cellAt(row, column)));
      select.classList.toggle("active", Boolean(passes));
      this.filter(column, passes && [`${column.title}: ${select.value}`, test]);
    });
    return select;
  }

  filter(name, filter) {
    if (filter) this.filters.set(name, filter);
    else this.filters.delete(name);
    this.arrange();
  }

  clearFilters() {
    this.filters.clear();
    for (const field of this.head.querySelectorAll("input, select")) {
      field.value = "";
      field.classList.remove("active");
    }
    this.arrange();
  }

  /** Up, down, and then as it was. */
  sort(column) {
    const direction = this.sorting?.column === column ? { 1: -1 }[this.sorting.direction] : 1;
    this.sorting = direction && { column, direction };
    this.head.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    const heading = this.head.children[column ? column.index + 1 : 0];
    if (direction) heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    this.arrange();
  }

  arrange() {
    const tests = [...this.filters.values()].map(([, test]) => test);
    this.shown = rows.filter((row) => tests.every((test) => test(row)));
    if (this.sorting) this.shown = sortedBy(this.shown, this.sorting.column, this.sorting.direction);
    this.element.scrollTop = 0;
    this.redraw();
    this.onChange();
  }

  redraw() {
    this.drawn.clear();
    this.range = null;
    this.draw();
  }

  /** The rows of a long table all have the height that the style gives them. */
  get rowHeight() {
    return (this.height ??= 3.5 * parseFloat(getComputedStyle(document.documentElement).fontSize));
  }

  draw(top = this.range ? this.element.scrollTop : 0) {
    const { length } = this.shown;
    const [from, to] = this.isLong
      ? [Math.floor(top / this.rowHeight) - ROWS_TO_SPARE, Math.ceil((top + innerHeight) / this.rowHeight)]
      : [0, length];
    const [first, last] = [Math.max(Math.min(from, length - 1), 0), Math.min(to, length)];
    if (this.range === `${first} ${last}`) return;
    this.range = `${first} ${last}`;
    const focused = this.body.contains(document.activeElement) && document.activeElement;
    this.drawn = new Map(
      this.shown.slice(first, last).map((row) => [row, this.drawn.get(row) ?? this.row(row)]),
    );
    const space = (number) =>
      number > 0 && h("tr.space", { "aria-hidden": true, style: { height: `${number * this.rowHeight}px` } });
    fill(this.body, space(first), [...this.drawn.values()], space(length - last));
    if (focused) focused.focus({ preventScroll: true });
  }

  row(row) {
    const href = linkToItem(cellAt(row, columns[0]).key);
    const title = [row.path, ...row.remarks].join("\n");
    const remark =
      row.remarks.length > 0 &&
      h("span.sign.remark", { role: "img", "aria-label": row.remarks.join(" ") }, "i");
    const name = h("a", { href, title, tabindex: -1 }, h("bdi.answer", row.path), h("span.signs", remark));
    return h(
      "tr",
      h("th", { scope: "row" }, name),
      columns.map((column) => this.cell(cellAt(row, column))),
    );
  }

  cell(stored) {
    const cell = asCorrected(stored);
    const isChosen = cell.key === this.chosen?.key;
    // One stop for the Tab key. The arrows go on from there.
    const isStop = this.chosen ? isChosen : cell.row === this.shown[0] && cell.column.index === 0;
    const link = h(
      "a",
      { href: linkToItem(cell.key), "aria-current": isChosen || null, tabindex: isStop ? 0 : -1 },
      answerOf(cell),
      h("span.signs", awaitsReview(cell) && flagMark(), signMarks(cell.key)),
    );
    return h(
      ["td", awaitsReview(cell) && "review", cell.isCorrected && "corrected"].filter(Boolean).join("."),
      link,
    );
  }

  elementOf(cell) {
    return this.drawn.get(cell.row)?.children[cell.column.index + 1];
  }

  repaint(cell) {
    const hadFocus = this.elementOf(cell)?.contains(document.activeElement);
    this.elementOf(cell)?.replaceWith(this.cell(cell));
    if (hadFocus) this.focus();
  }

  choose(cell) {
    const before = this.chosen;
    const first = this.shown.length > 0 && cellAt(this.shown[0], columns[0]);
    this.chosen = cell;
    if (cell && !this.shown.includes(cell.row)) this.clearFilters();
    if (cell && this.isLong && !this.drawn.has(cell.row)) {
      const top = Math.max(this.shown.indexOf(cell.row) - 3, 0) * this.rowHeight;
      this.draw(top);
      this.element.scrollTop = top;
    }
    this.draw();
    for (const other of [first, before, cell].filter(Boolean)) this.repaint(other);
    if (cell) this.elementOf(cell).scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  focus() {
    this.body.querySelector("a[tabindex='0']")?.focus({ preventScroll: true });
  }
}
