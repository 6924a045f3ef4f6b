// A table's cells: their keys, their words, their order, and the fields that correct one.

const { columns, rows } = summary;
rows.forEach((row, index) => (row.index = index));
columns.forEach((column, index) => (column.index = index));
const rowsByName = new Map(rows.map((row) => [row.path.toWellFormed(), row]));

function cellAt(row, column) {
  const [state, value, flags, basis] = row.cells[column.index];
  const key = `${column.id}/${row.path}`;
  return {
    key,
    row,
    column,
    state,
    value,
    basis,
    review: flags.includes("r"),
    isCorrected: flags.includes("c"),
  };
}

function cellNamed(key) {
  const cut = key.indexOf("/");
  const column = columns.find((other) => other.id === key.slice(0, cut));
  const row = rowsByName.get(key.slice(cut + 1).toWellFormed());
  return column && row && cellAt(row, column);
}

/** The cell as it will be once the reader's correction has been made. */
function asCorrected(cell) {
  const value = signing.pending(cell.key)?.value?.trim();
  if (!value) return cell;
  const isState = ["absent", "unclear"].includes(value) && !cell.column.choices.includes(value);
  return { ...cell, state: isState ? value : "answered", value: isState ? "" : value, isCorrected: true };
}

function answerText({ column, state, value }) {
  if (state !== "answered") return capital(state);
  if (column.type === "date") return dayText(value);
  if (column.type === "money")
    return value.replace(/^-?\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
  return column.choices.length ? capital(value) : value;
}

const answerOf = (cell) =>
  h(`span.answer.${cell.state}.of-${cell.column.type}`, { dir: "auto" }, answerText(cell));
const flagMark = () =>
  h("span.sign.flag", { role: "img", "aria-label": "To review", title: "To review" }, "⚑");
const awaitsReview = (cell) => cell.review && !signing.isDone(cell.key);

const DAYS_IN = { hour: 1 / 24, day: 1, week: 7, month: 30.44, quarter: 91.31, year: 365.25 };
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

/** A group, such as a currency, and a size within it. */
function orderOf({ column, value }) {
  const size = parseFloat(value);
  if (!["money", "duration", "number"].includes(column.type) || isNaN(size)) return [value, 0];
  const unit = value.replace(/^[-\d.]+ ?/, "");
  const days = column.type === "duration" && DAYS_IN[unit.split(" ").pop().replace(/s$/, "")];
  return days ? ["", size * days] : [unit, size];
}

/** Cells without an answer come last, whichever way it goes. */
function sortedBy(some, column, direction) {
  const keyed = some.map((row) => {
    const cell = column && asCorrected(cellAt(row, column));
    const state = !cell || cell.state === "answered" ? "" : cell.state;
    return { row, state, order: cell ? orderOf(cell) : [row.path, 0] };
  });
  const compare = ({ order: a }, { order: b }) => collator.compare(a[0], b[0]) || a[1] - b[1];
  keyed.sort((one, other) => collator.compare(one.state, other.state) || direction * compare(one, other));
  return keyed.map((entry) => entry.row);
}

function cellEditor(cell, correction, propose) {
  const { column } = cell;
  const stored = cell.state === "answered" ? cell.value : cell.state;
  const start = correction?.value ?? stored;
  const option = (value, label = capital(value)) => h("option", { value }, label);
  const choice = h(
    "select",
    { oninput: compose },
    column.choices.length ? column.choices.map((value) => option(value)) : option("", "This value:"),
    ["absent", "unclear"].filter((state) => !column.choices.includes(state)).map((state) => option(state)),
  );
  const isListed = [...choice.options].some((other) => other.value === start);
  const typed = correction?.value ?? cell.value;
  const text = h("textarea.value", { rows: 1, dir: "auto", oninput: compose }, !isListed && typed);
  const textField = h("label.field", capital(column.form), text);
  const [quote, quoteFields] = quoteField(correction?.quote, compose);
  choice.value = isListed ? start : "";
  textField.hidden = column.choices.length > 0 || isListed;
  function compose() {
    textField.hidden = choice.value !== "";
    const value = choice.value || text.value;
    const isChanged = (value.trim() && value.trim() !== stored) || quote.value.trim();
    propose(isChanged ? { value, quote: quote.value } : null);
  }
  return [h("label.field", "The answer should be", choice), textField, quoteFields];
}
