// A spreadsheet's rows as a grid. Each row is one text, with its cells set apart.

const CELL_SEPARATOR = " | ";
const ROWS_SEARCHED_FOR_HEADINGS = 10;
// A cell further to the right than this is listed in the last column, so that a stray one costs nothing.
const WIDEST_GRID = 200;

/** The sheet, row and first column of an address such as "Costs!B4:F4", or "L4" in a CSV file. */
function cellsAt(loc) {
  const [, name = "", letters, row] = /^(?:(.*)!([A-Z]+)|L)(\d+)/.exec(loc);
  const left = [...(letters ?? "A")].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0);
  return { name, left, row: Number(row) };
}

function columnLetters(number) {
  return number
    ? columnLetters(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26))
    : "";
}

/** For each unit, its sheet: the name, the first column, the width and the unit that holds the headings. */
function sheetsOf(body, units) {
  const lines = units.map((unit) => {
    const { text, loc } = rowOf(body, unit);
    return { unit, cells: text.split(CELL_SEPARATOR), ...cellsAt(loc) };
  });
  const sheets = new Map();
  for (const [name, some] of Map.groupBy(lines, (line) => line.name)) {
    const left = some.reduce((least, line) => Math.min(least, line.left), Infinity);
    const right = some.reduce((most, line) => Math.max(most, line.left + line.cells.length), 0);
    const top = some.slice(0, ROWS_SEARCHED_FOR_HEADINGS);
    const filled = top.map((line) => line.cells.filter((cell) => cell.trim()).length);
    // Above the headings there may be a title, which fills few cells.
    const headings = top.find((_, index) => filled[index] > Math.max(...filled) / 2)?.unit;
    const sheet = { name, left, width: Math.min(right - left, WIDEST_GRID), headings };
    for (const line of some) sheets.set(line.unit, sheet);
  }
  return sheets;
}

function gridCells(text, ranges, { left }, sheet) {
  const cells = Array.from({ length: sheet.width }, () => h("td", { dir: "auto" }));
  let start = 0;
  text.split(CELL_SEPARATOR).forEach((words, index) => {
    const cell = cells[Math.min(left - sheet.left + index, sheet.width - 1)];
    if (words && cell.firstChild) cell.append(CELL_SEPARATOR);
    cell.append(...markedPart(text, ranges, start, start + words.length));
    cell.classList.toggle("figure", /^\W{0,2}\d[\d,.]*\W?$/.test(words));
    start += words.length + CELL_SEPARATOR.length;
  });
  return cells;
}
