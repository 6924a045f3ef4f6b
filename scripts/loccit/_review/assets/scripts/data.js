// The page's data, and links into it. Whatever is packed is unpacked when it is first needed.

const summary = JSON.parse(byId("summary").textContent);
summary.files.forEach((file, index) => (file.index = index));

// What the page is about, which is also its name for one of them in an address.
const NOUN = { pack: "claim", table: "cell", draft: "statement" }[summary.kind];

const blocks = new Map();
// The blocks follow the script, so that the first view is drawn while a large page is still being read.
const pageRead = new Promise((done) =>
  document.readyState === "loading" ? addEventListener("DOMContentLoaded", done) : done(),
);

function blockOf(id) {
  if (!blocks.has(id))
    blocks.set(
      id,
      pageRead.then(() => unpack(byId(id))),
    );
  return blocks.get(id);
}

const bodyOf = (file) => blockOf(`file-${file.index}`);

async function unpack(block) {
  if (block.type === "application/json") return JSON.parse(block.textContent);
  const binary = atob(block.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

function imageOf(file, page) {
  const block = byId(`image-${file.index}-${page}`);
  return block && JSON.parse(block.textContent);
}

/** A row of a text file is stored as its text alone. A row that was left out is null. */
function rowOf(body, unit) {
  const row = body.rows[unit];
  if (row === null) return null;
  const [text, loc, page, flags, marks = []] =
    typeof row === "string" ? [row, `L${unit + 1}`, null, ""] : row;
  return { text, loc, page, flags, marks };
}

/** A mark is "first unit.column.last unit.column". */
function parseMark(mark) {
  const [first, start, last, end] = mark.split(".").map(Number);
  return { first, start, last, end };
}

const markIn = (fields) => /^\d+(\.\d+){3}$/.exec(fields.get("mark"))?.[0];

const linkTo = (fields) => `#${new URLSearchParams(fields)}`;
const linkToItem = (key) => linkTo({ [NOUN]: key });
// An address cannot hold a name that is not valid Unicode.
const filesByName = new Map(summary.files.map((file) => [file.path.toWellFormed(), file]));
const fileNamed = (path) => filesByName.get(path.toWellFormed());
const baseName = (path) => path.split("/").pop();

function dayText(date) {
  const parts = /^\d{4}-\d\d(-\d\d)?$/.exec(date);
  const day = new Date(date);
  if (!parts || isNaN(day)) return date;
  const month = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ")[day.getUTCMonth()];
  return [parts[1] && day.getUTCDate(), month, day.getUTCFullYear()].filter(Boolean).join(" ");
}
