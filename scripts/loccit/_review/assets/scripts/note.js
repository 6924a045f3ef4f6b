// One file: its note beside its source.

const ROLES = { purpose: "Purpose", key: "Key content", reference: "References" };
const ORIGINS = { model: "Written by a model", extractive: "Quoted by code", imported: "Imported" };
const LONG_NOTE = 100;

class FileView extends View {
  constructor(file, body) {
    super(h("article.file"), file.path, linkTo({ file: file.path }));
    this.file = file;
    this.body = body;
    this.cards = new Map();
    this.here = h("span.here", { hidden: "" });
    this.source = new SourcePane(file, body, "both");
    this.note = h("div.note", { role: "region", "aria-label": "Note", tabindex: 0 }, this.noteContent());
    fill(this.element, this.header(), h("div.panes", this.note, this.source.element));
    this.refresh();
  }

  /** Choose a claim, a place in the source, or both: a finding may point at one value within a quote. */
  show(fields) {
    const id = keyNow(fields.get("claim"));
    const claim = (this.chosen = this.body.claims.find((other) => other.id === id));
    this.card?.querySelector(".actions").remove();
    this.card?.firstChild.removeAttribute("aria-current");
    this.card?.classList.remove("current");
    this.card = this.cards.get(id);
    if (this.card) {
      this.card.firstChild.setAttribute("aria-current", true);
      this.card.classList.add("current");
      this.card.append(claim ? claimActions(claim) : undoOfStrike(id));
      bringIntoView(this.note, this.card, true);
      // In a long note, its neighbours take their true height only now.
      requestAnimationFrame(() =>
        requestAnimationFrame(() => this.card && bringIntoView(this.note, this.card, true)),
      );
    }
    const marks = markIn(fields) ? [markIn(fields)] : (claim?.marks ?? []);
    this.source.choose(marks, claim?.origin !== "imported");
    this.showPlace(marks[0]);
    const quote = [...this.element.querySelectorAll(".text mark.chosen")]
      .map((part) => part.textContent)
      .join(" ");
    if (quote) announce(`The source says: ${quote.slice(0, 600)}`);
  }

  /** Put the strip's pointer on a mark. */
  showPlace(mark) {
    this.here.hidden = !this.body.rows || !mark;
    if (this.here.hidden) return;
    const { first, start } = parseMark(mark);
    const cells = this.body.stripUnits;
    const within = this.body.rows[first] ? start / (rowOf(this.body, first).text.length || 1) : 0;
    const cell =
      cells.findLastIndex((unit) => unit < first) +
      0.5 +
      within * cells.filter((unit) => unit === first).length;
    this.here.style.left = `${(100 * Math.max(cell, 0)) / cells.length}%`;
  }

  focus() {
    this.card?.firstChild.focus({ preventScroll: true });
  }

  step(by) {
    const ids = [...this.cards.keys()];
    const next = ids[this.card ? [...this.cards.values()].indexOf(this.card) + by : 0];
    if (next) stepTo(next);
  }

  refresh(key) {
    for (const id of key ? [key] : signing.keys()) {
      const [card, correction] = [this.cards.get(id), signing.pending(id)];
      if (!card?.querySelector(".signs")) continue;
      fill(card.querySelector(".signs"), correction && standingTag(signing.mine(id)), signMarks(id));
      fill(card.querySelector(".proposed"), !correction?.strike && correction?.value);
      card.classList.toggle("changed", Boolean(correction));
    }
  }

  printout(withSource = false) {
    return [printedHead(pack.name), printedFile(this.file, this.body, withSource)];
  }

  header() {
    const { file, body } = this;
    const facts = [
      count(file.claims, "claim"),
      ORIGINS[file.origin],
      file.confidence && `Confidence ${file.confidence.toLowerCase()}`,
    ];
    const bar = strip(file);
    if (body.rows && body.stripUnits.length) {
      bar.classList.add("leads");
      bar.append(this.here);
      bar.addEventListener("click", (event) => {
        const unit = body.stripUnits.at(
          Math.min(event.offsetX / bar.clientWidth, 0.999) * body.stripUnits.length,
        );
        this.source.goTo(unit);
      });
    }
    return h(
      "header",
      h("h1", { title: file.path }, h("bdi", file.path)),
      h(
        "div.facts",
        h("p.byline", facts.filter(Boolean).join(" · "), " ", stateTag(file)),
        file.state !== "gone" && legend(file),
        body.rows &&
          h(
            "button.quiet",
            { type: "button", "aria-keyshortcuts": "u", onclick: () => this.source.nextUncited() },
            "Next uncited",
          ),
      ),
      bar,
    );
  }

  noteContent() {
    const { file, body } = this;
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
    const groups = Object.keys(ROLES).map(group);
    const struck = body.struck?.map(([id, words]) => {
      const card = h(
        "li",
        h("a.claim", { href: linkToItem(id) }, h("del.prose", { dir: "auto" }, words || id)),
      );
      return this.cards.set(id, card).get(id);
    });
    return [
      noteBanners(file, body),
      groups,
      struck?.length > 0 && [h("h2.eyebrow", "Struck"), h("ul.claims", struck)],
      noteRemarks(file, body),
    ];
  }

  claimCard(claim) {
    const link = h(
      "a.claim",
      { href: linkTo({ claim: claim.id }) },
      h("span.prose", { dir: "auto" }, claim.name && [h("strong", claim.name), " "], claim.text),
      h("span.prose.proposed", { dir: "auto" }),
      " ",
      h(
        "span.marks",
        claim.loc && h("span.loc", claim.loc),
        claimTags(claim)
          .filter(Boolean)
          .map((mark) => [" ", mark]),
        h("span.signs"),
      ),
    );
    const card = h("li", link);
    this.cards.set(claim.id, card);
    return card;
  }
}

function noteBanners(file, body) {
  const changed =
    "This file has changed since the note was written. It is shown as it is now. Quotes that are still in it were found again; audits and ticks no longer count.";
  return [
    file.state === "changed" && body.rows && banner(changed),
    file.problem && banner(sentence(file.problem)),
    file.stale && banner("A file that this note refers to has changed since the note was written."),
  ];
}

function noteRemarks(file, body) {
  const list = (title, lines = []) => lines.length > 0 && [h("h2.eyebrow", title), bulletList(lines)];
  const located = (pairs) => pairs?.map(([loc, text]) => `${loc}: ${text}`);
  return [
    list("Unread", located(body.unread)),
    list("Does not cover", body.absent),
    list("Open questions", body.questions),
    list("To-do markers", located(body.todos)),
    file.confidence && [
      h("h2.eyebrow", `Confidence: ${file.confidence.toLowerCase()}`),
      h("p.aside", body.reason),
    ],
  ];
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
  const editor =
    claim.origin !== "imported" && ((correction, propose) => claimEditor(claim, correction, propose));
  const about = `${fileOfClaim(claim.id).path} (${claim.loc}): ${claimLine(claim)}`;
  return h(
    "div.actions",
    claim.lostQuote && h("p.aside", "It quoted: ", h("q", claim.lostQuote)),
    claim.was && h("p.aside", "It said: ", h("q", claim.was)),
    signOffBox(claim.id, about, { editor, isCorrected: claim.was !== null }),
  );
}

function undoOfStrike(id) {
  const command = `${pack.launcher} correct ${shellWord(sourceFolder())} ${shellWord(id)} --undo`;
  return h("div.actions", signatures(id), h("p.aside", "This puts it back:"), h("code.command", command));
}

function claimEditor(claim, correction, propose) {
  const text = h(
    "textarea.value",
    { rows: 3, dir: "auto", oninput: compose },
    correction?.value ?? claim.text,
  );
  const [quote, quoteFields] = quoteField(correction?.quote, compose);
  const strike = h("input", { type: "checkbox", oninput: compose });
  text.disabled = strike.checked = Boolean(correction?.strike);
  function compose() {
    text.disabled = strike.checked;
    const isChanged = (text.value.trim() && text.value.trim() !== claim.text) || quote.value.trim();
    // What was typed stays with a strike, in case that is taken back.
    const typed = isChanged ? { value: text.value, quote: quote.value } : null;
    propose(strike.checked ? { ...typed, strike: true } : typed);
  }
  return [
    h("label.field", "What the claim should say", text),
    quoteFields,
    claim.role !== "purpose" && h("label", strike, " Strike the claim instead"),
  ];
}
