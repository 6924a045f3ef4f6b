// One file: its note beside its source.

const ROLES = { purpose: "Purpose", key: "Key content", reference: "References" };
const ORIGINS = { model: "Written by a model", extractive: "Quoted by code", imported: "Imported" };
const PDF_LAYOUTS = { both: "Both", text: "Text", page: "Page" };
const LONG_NOTE = 100;
let pdfLayout = matchMedia("(max-width: 56rem)").matches ? "text" : "both";

class FileView {
  constructor(file, body) {
    this.file = file;
    this.body = body;
    this.cards = new Map();
    this.here = h("span.here", { hidden: "" });
    this.text = body.rows && new SourceText(body);
    this.pages = body.pages && new PageImages(file, body);
    this.note = h("div.note", { role: "region", "aria-label": "Note", tabindex: 0 }, this.noteContent());
    this.element = h("article.file", this.header(), h("div.panes", this.note, this.sourcePane()));
  }

  /** Choose a claim, a place in the source, or both: a finding may point at one value within a quote. */
  choose(id, mark) {
    const claim = this.body.claims.find((other) => other.id === id);
    this.card?.querySelector(".actions").remove();
    this.card?.firstChild.removeAttribute("aria-current");
    this.card?.classList.remove("current");
    this.card = this.cards.get(id);
    this.marks = /^\d+(\.\d+){3}$/.test(mark) ? [mark] : (claim?.marks ?? []);
    this.isExact = claim?.origin !== "imported";
    if (claim) {
      this.card.firstChild.setAttribute("aria-current", true);
      this.card.classList.add("current");
      this.card.append(claimActions(claim));
      bringIntoView(this.note, this.card, true);
      // In a long note, its neighbours take their true height only now.
      requestAnimationFrame(() =>
        requestAnimationFrame(() => this.card && bringIntoView(this.note, this.card, true)),
      );
    }
    this.showMarks();
    const quote = [...this.element.querySelectorAll(".text mark.chosen")]
      .map((part) => part.textContent)
      .join(" ");
    if (quote) announce(`The source says: ${quote.slice(0, 600)}`);
  }

  showMarks() {
    this.text?.choose(this.marks);
    this.pages?.choose(this.marks, this.isExact);
    this.here.hidden = !this.text || !this.marks.length;
    if (this.here.hidden) return;
    const { first, start } = parseMark(this.marks[0]);
    const cells = this.body.stripUnits;
    const within = this.body.rows[first] ? start / (rowOf(this.body, first).text.length || 1) : 0;
    const cell =
      cells.findLastIndex((unit) => unit < first) +
      0.5 +
      within * cells.filter((unit) => unit === first).length;
    this.here.style.left = `${(100 * Math.max(cell, 0)) / cells.length}%`;
  }

  /** Move the keyboard between the chosen claim and its quote. */
  crossOver() {
    const quote = this.element.querySelector(".text mark.chosen");
    if (!this.text || this.text.element.contains(document.activeElement))
      return (this.card?.firstChild ?? this.note).focus();
    quote?.setAttribute("tabindex", -1);
    (quote ?? this.text.element).focus();
  }

  header() {
    const { file, body } = this;
    const facts = [
      count(file.claims, "claim"),
      ORIGINS[file.origin],
      file.confidence && `Confidence ${file.confidence.toLowerCase()}`,
    ];
    const bar = strip(file);
    if (this.text && body.stripUnits.length) {
      bar.classList.add("leads");
      bar.append(this.here);
      bar.addEventListener("click", (event) => {
        const unit = body.stripUnits.at(
          Math.min(event.offsetX / bar.clientWidth, 0.999) * body.stripUnits.length,
        );
        this.text.goTo(unit);
        this.pages?.goTo(unit);
      });
    }
    return h(
      "header",
      h("h1", { title: file.path }, h("bdi", file.path)),
      h(
        "div.facts",
        h("p.byline", facts.filter(Boolean).join(" · "), " ", stateTag(file)),
        file.state !== "gone" && legend(file),
      ),
      bar,
    );
  }

  noteContent() {
    const { file, body } = this;
    const changed =
      "This file has changed since the note was written. It is shown as it is now. Quotes that are still in it were found again; audits no longer count.";
    const group = (role) => {
      const claims = body.claims.filter((claim) => claim.role === role);
      return (
        claims.length > 0 && [
          h("h2.eyebrow", ROLES[role]),
          h(
            claims.length > LONG_NOTE ? "ul.claims.long" : "ul.claims",
            claims.map((claim) => this.claimCard(claim)),
          ),
        ]
      );
    };
    const list = (title, lines = []) => lines.length > 0 && [h("h2.eyebrow", title), bulletList(lines)];
    const located = (pairs) => pairs?.map(([loc, text]) => `${loc}: ${text}`);
    return [
      file.state === "changed" && this.text && banner(changed),
      file.problem && banner(sentence(file.problem)),
      file.stale && banner("A file that this note refers to has changed since the note was written."),
      Object.keys(ROLES).map(group),
      list("Unread", located(body.unread)),
      list("Does not cover", body.absent),
      list("Open questions", body.questions),
      list("To-do markers", located(body.todos)),
      file.confidence && [
        h("h2.eyebrow", `Confidence: ${file.confidence.toLowerCase()}`),
        h("p.aside", body.reason),
      ],
      body.corrections > 0 && h("p.aside", `${count(body.corrections, "correction")} logged for this file.`),
    ];
  }

  claimCard(claim) {
    const link = h(
      "a.claim",
      { href: linkTo({ claim: claim.id }) },
      h("span.prose", { dir: "auto" }, claim.name && [h("strong", claim.name), " "], claim.text),
      " ",
      h(
        "span.marks",
        claim.loc && h("span.loc", claim.loc),
        claimTags(claim)
          .filter(Boolean)
          .map((mark) => [" ", mark]),
      ),
    );
    const card = h("li", link);
    this.cards.set(claim.id, card);
    return card;
  }

  sourcePane() {
    if (!this.text) {
      const reason = pack.medical
        ? "A medical pack shows no source text. Open the original at the cited place."
        : "There is no source text to show.";
      return h("div.source.absent", h("p.aside", reason));
    }
    if (!this.pages) return h("div.source", this.text.element);
    const pane = h("div.source", { "data-layout": pdfLayout });
    const buttons = Object.entries(PDF_LAYOUTS).map(([layout, label]) => {
      const use = (event) => {
        pane.dataset.layout = pdfLayout = layout;
        for (const button of buttons) button.setAttribute("aria-pressed", button === event.currentTarget);
        this.showMarks();
      };
      return h("button", { type: "button", "aria-pressed": layout === pdfLayout, onclick: use }, label);
    });
    const tools = h(
      "div.tools",
      h("span.switch", { role: "group", "aria-label": "Show" }, buttons),
      this.pages.controls,
    );
    return fill(pane, tools, this.text.element, this.pages.element);
  }
}

function claimTags(claim) {
  if (claim.origin === "imported")
    return [tag("plain", claim.marks.length ? "No quote; not checked" : "No quote; place not shown")];
  return [
    claim.found
      ? tag("found", "Quote found", "Code found these words in the source")
      : tag("warning", "Quote not found"),
    claim.supported === true &&
      tag("audited", "Audited", "A separate model judged that the cited text supports this claim"),
    claim.supported === false && tag("warning", "Failed its audit"),
    claim.origin === "user" && tag("plain", "Corrected"),
    claim.lacks.length > 0 &&
      !claim.supported &&
      tag("warning", `Cited text lacks ${claim.lacks.join(", ")}`),
  ];
}

function claimActions(claim) {
  const form = h("div.correction", { hidden: "" });
  function toggle({ currentTarget: button }) {
    form.hidden = !form.hidden;
    button.setAttribute("aria-expanded", !form.hidden);
    if (form.hidden) return;
    fill(form, correctionForm(claim)).querySelector("textarea").focus();
    bringIntoView(form.closest(".note"), form, true);
  }
  return h(
    "div.actions",
    claim.lostQuote && h("p.aside", "It quoted: ", h("q", claim.lostQuote)),
    copyButton("Copy link", () => location.href.split("#")[0] + linkTo({ claim: claim.id })),
    claim.origin !== "imported" &&
      h("button.correct", { type: "button", "aria-expanded": false, onclick: toggle }, "Correct…"),
    h("code", claim.id),
    form,
  );
}

/** The page cannot write to disk, so it composes the command that does. */
function correctionForm(claim) {
  const text = h("textarea", { rows: 4, dir: "auto" }, claim.text);
  const strike = h("input", { type: "checkbox" });
  const command = h("code.command");
  function compose() {
    text.disabled = strike.checked;
    const change = strike.checked
      ? "--strike"
      : `--text ${shellWord(text.value.replace(/[\s\p{Cc}]+/gu, " ").trim())}`;
    command.textContent = `loccit correct ${shellWord(packFolder())} ${shellWord(claim.id)} ${change}`;
  }
  for (const input of [text, strike]) input.addEventListener("input", compose);
  compose();
  return [
    h("label", "What the claim should say", text),
    claim.role !== "purpose" && h("label", strike, " Strike the claim instead"),
    command,
    copyButton("Copy command", () => command.textContent),
    h("span.aside", withCode(" Run it, then `loccit review` again.")),
  ];
}

const isWindows = navigator.userAgent.includes("Windows");

/** Taken from the page's own address, so that the file names nobody's folders. */
function packFolder() {
  const folder = location.protocol === "file:" && /^(.*)\/\.context\/[^/]+$/.exec(location.pathname)?.[1];
  try {
    const path = folder && `${location.host && "//"}${location.host}${decodeURIComponent(folder)}`;
    return path ? path.replace(/^\/(?=[A-Za-z]:)/, "") : "FOLDER";
  } catch {
    return "FOLDER"; // The name is not UTF-8.
  }
}

/** Quoted for a POSIX shell, or on Windows for PowerShell, which ends a string at a curly quote too. */
function shellWord(text) {
  if (/^[\w/.][\w/.:-]*$/.test(text)) return text;
  return `'${isWindows ? text.replace(/['‘’‚‛]/g, "$&$&") : text.replaceAll("'", "'\\''")}'`;
}
