// The controls that sign off one item, and the view that saves the work.

const STANDINGS = {
  checked: ["signed", "Checked"],
  corrected: ["signed", "Corrected"],
  struck: ["signed", "Struck"],
  restored: ["signed", "Correction taken back"],
  comment: ["plain", "Comment"],
  lapsed: ["warning", "Lapsed"],
};

function standingTag(entry) {
  const [style, label] = STANDINGS[signing.standingOf(entry)];
  const why = style === "warning" ? `The ${NOUN} or its source has changed since` : null;
  return tag(style, label, why);
}

const spoken = (entries) => entries.filter((entry) => signing.standingOf(entry));

/** The small marks on a claim, a cell or a statement. */
function signMarks(key) {
  const entries = spoken(signing.entriesOn(key));
  const isDone = signing.isDone(key);
  const mark = (style, sign, label) =>
    h(`span.sign.${style}`, { role: "img", "aria-label": label, title: label }, sign);
  return [
    entries.some((entry) => entry.comment) && mark("said", "✎", "Has a comment"),
    isDone && mark("done", "✓", "Signed off"),
    !isDone &&
      entries.some((entry) => !signing.holds(entry)) &&
      mark("lapsed", "!", "Its sign-off has lapsed"),
  ];
}

/** One person's word on an item, as a line. */
function signature(entry) {
  const { value, quote } = entry.correction?.strike ? {} : (entry.correction ?? {});
  return h(
    "p.signature",
    standingTag(entry),
    " ",
    h("span.aside", h("bdi", entry.by ?? (signing.name || "You")), ", ", dayText(entry.at.slice(0, 10))),
    typeof value === "string" && h("span.said", "Should be: ", h("strong", { dir: "auto" }, value)),
    typeof quote === "string" && quote && h("span.said", h("q", { dir: "auto" }, quote)),
    entry.comment && h("span.said", { dir: "auto" }, entry.comment),
  );
}

const signatures = (key) => spoken(signing.entriesOn(key)).map(signature);

/**
 * Tick, correct and comment. Every keystroke is kept at once.
 * `editor(correction, propose)` gives the fields of a correction; without it, the item cannot be corrected.
 */
function signOffBox(key, about, { editor, isCorrected = false } = {}) {
  const update = (changes) => {
    signing.update(key, about, changes);
    draw();
  };
  const tick = h("button.tick", { type: "button", "aria-keyshortcuts": "x" }, "Checked");
  tick.addEventListener("click", () => {
    const checked = tick.getAttribute("aria-pressed") !== "true";
    update({ checked });
    announce(checked ? "Checked" : "Not checked");
  });
  const comment = h("textarea.comment", { rows: 2, dir: "auto" }, signing.mine(key)?.comment);
  comment.addEventListener("input", () => update({ comment: comment.value }));
  const commentField = h("label.field", { hidden: comment.value ? null : "" }, "Comment", comment);
  const form = h("div.correction", { hidden: "" });
  const propose = (correction) => update({ correction, checked: Boolean(correction && !correction.undo) });
  const discard = button("Discard this correction", () => {
    propose(null);
    form.hidden = true;
    tick.focus();
  });
  function openForm() {
    const undo = h("input", { type: "checkbox" });
    const fields = h("fieldset", editor(signing.pending(key), propose));
    fields.disabled = undo.checked = Boolean(signing.pending(key)?.undo);
    undo.addEventListener("input", () => {
      fields.disabled = undo.checked;
      propose(undo.checked ? { undo: true } : null);
    });
    fill(form, fields, isCorrected && h("label", undo, " Take back the earlier correction instead"), discard);
    form.hidden = false;
  }
  const reveal = (field) => {
    field.querySelector("select, textarea")?.focus({ preventScroll: true });
    field.scrollIntoView({ block: "nearest" });
  };
  const correct = h("button.correct", { type: "button", "aria-keyshortcuts": "c" }, "Correct…");
  correct.addEventListener("click", () => {
    if (form.hidden) openForm();
    reveal(form);
  });
  const say = h("button.say", { type: "button", "aria-keyshortcuts": "m" }, "Comment…");
  say.addEventListener("click", () => {
    commentField.hidden = false;
    reveal(commentField);
  });
  const lines = h("div.signatures");
  function draw() {
    const mine = signing.mine(key);
    tick.setAttribute("aria-pressed", Boolean(mine?.checked && signing.holds(mine)));
    discard.hidden = !signing.pending(key);
    const lapsed = mine && !signing.holds(mine) ? [mine] : [];
    fill(lines, spoken([...lapsed, ...signing.others(key)]).map(signature));
  }
  if (editor && signing.pending(key)) openForm();
  draw();
  const link = copyButton("Copy link", () => location.href.split("#")[0] + linkToItem(key));
  link.classList.add("quiet", "copy");
  return h("div.sign-off", h("div.buttons", tick, editor && correct, say, link), form, commentField, lines);
}

/** A field for the source's words, which can take them from what is selected in the source. */
function quoteField(quote, onInput) {
  const field = h("textarea.quote", { rows: 2, dir: "auto", oninput: onInput }, quote);
  const take = button("Use the selected words", () => {
    const selection = getSelection();
    const isInSource = selection.anchorNode?.parentElement?.closest(".text") && !selection.isCollapsed;
    if (!isInSource) return notify("First select the words in the source.");
    field.value = String(selection).replaceAll("\t", " | ").replace(/\s+/g, " ").trim();
    take.focus();
    onInput();
  });
  // A press on the button would otherwise clear the selection.
  take.addEventListener("mousedown", (event) => event.preventDefault());
  const label = "The source’s words that show it (optional)";
  return [field, !summary.medical && [h("label.field", label, field), take]];
}

const progressText = () =>
  `${signing.doneCount().toLocaleString("en")} of ${count(kind.size, NOUN)} signed off`;

class SignOffView extends View {
  constructor() {
    super(h("article.sheet.signing"), "Sign-off", linkTo({ view: "sign-off" }));
    this.byline = h("p.byline");
    this.list = h("div");
    fill(this.element, h("h1", "Sign-off"), this.byline, this.steps(), this.list);
  }

  show() {
    this.refresh();
  }

  refresh() {
    const waiting = summary.kind !== "draft" && signing.own.size > 0;
    fill(
      this.byline,
      progressText(),
      ".",
      waiting && ` Not yet in the ${summary.kind}: ${signing.own.size}.`,
    );
    const entries = spoken(signing.keys().flatMap((key) => signing.entriesOn(key)));
    const isPlain = (entry) => signing.standingOf(entry) === "checked" && !entry.comment;
    const isLapsed = (entry) => signing.standingOf(entry) === "lapsed";
    const groups = [
      ["Lapsed", entries.filter(isLapsed)],
      ["Corrections and comments", entries.filter((entry) => !isPlain(entry) && !isLapsed(entry))],
    ];
    const line = (entry) => {
      const key = keyNow(entry.item);
      const about = kind.basisOf(key) ? h("a", { href: linkToItem(key) }, entry.about) : entry.about;
      return h("li", h("p.prose", { dir: "auto" }, about), signature(entry));
    };
    const names = Map.groupBy(entries.filter(isPlain), (entry) => entry.by ?? (signing.name || "You"));
    fill(
      this.list,
      signing.isAtRisk && banner("This browser does not keep your work. Save the file before you leave."),
      groups.map(([title, some]) => some.length > 0 && section(title, h("ul.entries", some.map(line)))),
      names.size > 0 &&
        section(
          "Checked without remark",
          bulletList([...names].map(([name, some]) => `${name}: ${count(some.length, NOUN)}`)),
        ),
    );
  }

  steps() {
    const name = h("input", { type: "text", required: "", pattern: ".*\\S.*", autocomplete: "name" });
    name.value = signing.name;
    const command = h("code.command", signOffCommand(savedName()));
    name.addEventListener("input", () => {
      signing.rename(name.value);
      command.textContent = signOffCommand(savedName());
      dispatchEvent(new CustomEvent("signing"));
    });
    const save = h("button.primary", { type: "button" }, "Save my work as a file");
    save.addEventListener("click", () => {
      if (!name.reportValidity()) return;
      command.textContent = signOffCommand(saveWork());
    });
    const step = (title, ...content) => h("li", h("h2", title), content);
    const lasting =
      "The file holds your ticks, corrections and comments. Without it, only this browser has them.";
    return h(
      "ol.steps",
      step("Save", h("p.aside", lasting), h("div.buttons", h("label", "Your name ", name), save)),
      summary.kind !== "draft" &&
        step(
          `Bring it into the ${summary.kind}`,
          h("p.aside", "Run this, or send the file to whoever made this page. Then reload the page."),
          command,
          copyButton("Copy command", () => command.textContent),
        ),
      step(
        "Or hand it on",
        h("p.aside", "Whoever has this page can open your file in it, and see what you did."),
        h(
          "label.chooser",
          "Open a saved file…",
          h("input.unseen", { type: "file", accept: ".json", onchange: openWork }),
        ),
      ),
    );
  }
}

/** Each save has a name of its own, since a browser would rename a second file, and the command miss it. */
function savedName() {
  const slug = (text) =>
    text
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 40);
  const last = [...signing.own.values()].reduce((at, entry) => (entry.at > at ? entry.at : at), "");
  const parts = [
    "sign-off",
    slug(summary.title ?? summary.name),
    slug(signing.name),
    last.slice(0, 19).replaceAll(":", ""),
  ];
  return `${parts.filter(Boolean).join("-")}.json`;
}

function saveWork() {
  const url = URL.createObjectURL(new Blob([signing.saved()], { type: "application/json" }));
  h("a", { href: url, download: savedName() }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  signing.isAtRisk = false;
  notify(`Saved as ${savedName()}`);
  return savedName();
}

async function openWork({ currentTarget: input }) {
  const [file] = input.files;
  const taken = await file
    .text()
    .then((text) => signing.open(JSON.parse(text)))
    .catch(() => 0);
  input.value = "";
  notify(taken ? `Opened the work on ${count(taken, NOUN)}.` : `${file.name} was not saved from this page.`);
}

const isWindows = navigator.userAgent.includes("Windows");

/** The page cannot write beside the sources, so it composes the command that does. */
function signOffCommand(name) {
  const file = isWindows ? `"$HOME\\Downloads\\${name}"` : `~/Downloads/${shellWord(name)}`;
  return `${summary.launcher} sign-off ${shellWord(sourceFolder())} ${file}`;
}

/** Taken from the page's own address, so that the file does not name the folders above it. */
function sourceFolder() {
  if (location.protocol !== "file:" || summary.folder === null) return "FOLDER";
  try {
    const url = new URL(`${summary.folder.split("/").map(encodeURIComponent).join("/")}/`, location.href);
    const path = `${url.host && "//"}${url.host}${decodeURIComponent(url.pathname)}`;
    return path.replace(/^\/(?=[A-Za-z]:)|(?<=.)\/$/g, "");
  } catch {
    return "FOLDER"; // The name is not UTF-8.
  }
}

/** Quoted for a POSIX shell, or on Windows for PowerShell, which ends a string at a curly quote too. */
function shellWord(text) {
  if (/^[\w/.][\w/.:-]*$/.test(text)) return text;
  return `'${isWindows ? text.replace(/['‘’‚‛]/g, "$&$&") : text.replaceAll("'", "'\\''")}'`;
}
