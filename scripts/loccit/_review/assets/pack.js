// The pack's data, and links into it. A file's note and text are unpacked when they are first needed.

const pack = JSON.parse(byId("summary").textContent);
pack.files.forEach((file, index) => (file.index = index));

const bodies = new Map();

function bodyOf(file) {
  if (!bodies.has(file)) bodies.set(file, unpack(byId(`file-${file.index}`)));
  return bodies.get(file);
}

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

const linkTo = (fields) => `#${new URLSearchParams(fields)}`;
const fileNamed = (path) => pack.files.find((file) => linkTo({ path: file.path }) === linkTo({ path }));
const fileOfClaim = (id) => pack.files.find((file) => file.ids.split(" ").includes(id));
const claimLine = (claim) => [claim.name, claim.text].filter(Boolean).join(": ");

/** A link to a place: `{file, loc, found}` with its `claim`, its `mark`, or both. */
function citation(place) {
  const { file, claim, mark } = place;
  const href = linkTo({ ...(claim ? { claim } : { file }), ...(mark && { mark }) });
  const name = h("bdi", file.split("/").pop());
  const link = h("a.cite", { href, title: `${file} (${place.loc})` }, name, " ", h("span", place.loc));
  return [link, !place.found && tag("warning", "Not found in the source now")];
}

const STATES = {
  changed: "Changed since the build",
  gone: "Gone since the build",
  new: "Added since the build",
  unreadable: "Not read",
};
const stateTag = (file) => file.state !== "current" && tag("warning", STATES[file.state]);

function stripText(file) {
  if (file.state === "gone") return "The file is gone";
  const rest = file.state === "changed" ? "uncited, and perhaps new" : "read but uncited";
  return `${file.cited}% cited, ${100 - file.cited - file.unread}% ${rest}, ${file.unread}% unread`;
}

// A pack may have thousands of strips, so each is one gradient, drawn when it comes into view.
const stripWatcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    target.style.backgroundImage = gradientOf(pack.files[target.dataset.file]);
    stripWatcher.unobserve(target);
  }
});

function strip(file) {
  const element = h("span.strip", {
    role: "img",
    "aria-label": stripText(file),
    title: stripText(file),
    "data-file": file.index,
  });
  stripWatcher.observe(element);
  return element;
}

addEventListener("beforeprint", () => {
  for (const element of document.querySelectorAll(".strip"))
    element.style.backgroundImage = gradientOf(pack.files[element.dataset.file]);
});

function gradientOf(file) {
  const plain = file.state === "changed" ? "var(--doubt)" : "var(--read)";
  const stops = [...file.strip.matchAll(/(.)\1*/g)].map(({ 0: run, index }) => {
    const share = run[0] === "0" ? 0 : 20 + (80 * run[0]) / 9;
    // Where it is clear, the hatching of unread text shows through.
    const colour = run[0] === "u" ? "transparent" : `color-mix(in srgb, var(--cited) ${share}%, ${plain})`;
    const [from, to] = [index, index + run.length].map((cell) => (100 * cell) / file.strip.length);
    return `${colour} ${from}% ${to}%`;
  });
  if (!stops.length) return "none";
  return `linear-gradient(90deg, ${stops})${file.unread ? ", var(--hatch)" : ""}`;
}

function legend(file) {
  const keys = [
    ["cited", "Cited", file?.cited],
    file?.state === "changed"
      ? ["doubt", "Uncited, perhaps new"]
      : ["read", "Read, not cited", file && 100 - file.cited - file.unread],
    ["unread", "Unread", file?.unread],
  ];
  const text = (label, percent) => (percent === undefined ? label : `${label} ${percent}%`);
  return h(
    "p.legend",
    keys.map(([kind, label, percent]) => h(`span.${kind}`, text(label, percent))),
  );
}
