// Beside a table or a draft: the chosen cell or statement, above its quotes in the source.

class Inspector {
  constructor(closeLink) {
    this.closeLink = closeLink;
    this.card = h("section.card", { tabindex: -1, "aria-label": `The chosen ${NOUN}` });
    this.holder = h("div.holder");
    this.element = h("aside.inspector", { hidden: "" }, this.card, this.holder);
    this.bodies = new Map();
  }

  async load(paths) {
    for (const file of paths.map(fileNamed).filter(Boolean)) this.bodies.set(file, await bodyOf(file));
  }

  /** `path` is the file to show where there are no `passages`. `label` says what they are, if not evidence. */
  show({ heading, content, box, passages, label, path }) {
    this.element.hidden = false;
    this.passages = passages;
    const isMixed = passages.some((passage) => passage.file !== path);
    this.buttons = passages.map((passage, index) =>
      h(
        "button.quotation",
        { type: "button", onclick: () => this.showPassage(index) },
        h(
          "span.loc",
          { title: passage.file },
          isMixed && [h("bdi", baseName(passage.file)), " "],
          passage.loc,
        ),
        h("span.words", { dir: "auto" }, passage.quote ?? "The words are not kept."),
      ),
    );
    const close = h("a.close", { href: this.closeLink, "aria-label": "Close", title: "Close" }, "×");
    const quotes = passages.length > 0 && [label && h("p.aside", label), h("div.quotations", this.buttons)];
    fill(this.card, h("header", heading, close), content, quotes, box).scrollTop = 0;
    if (passages.length) this.showPassage(0);
    else this.showSource(path, []);
  }

  hide() {
    this.element.hidden = true;
    fill(this.card);
  }

  showPassage(index) {
    const passage = this.passages[index];
    this.buttons.forEach((other, at) => other.setAttribute("aria-pressed", at === index));
    this.showSource(passage.file, passage.mark ? [passage.mark] : []);
    if (passage.quote) announce(`The source says: ${passage.quote.slice(0, 600)}`);
  }

  showSource(path, marks) {
    const file = path && fileNamed(path);
    this.holder.hidden = !file;
    if (!file) return (this.source = null);
    if (this.source?.file !== file) {
      this.source = new SourcePane(file, this.bodies.get(file), "text");
      fill(this.holder, this.source.element);
    }
    this.source.choose(marks);
  }
}

/** A source by itself, where a search leads into it. */
class DocumentView extends View {
  constructor(file, body) {
    const source = new SourcePane(file, body, "text");
    super(
      h("article.file", h("header", h("h1", { title: file.path }, h("bdi", file.path))), source.element),
      file.path,
    );
    this.source = source;
  }

  show(fields) {
    this.source.choose([markIn(fields)].filter(Boolean));
  }

  printout() {
    return [h("h1", this.title), this.source.text?.whole()];
  }
}

async function documentView(path) {
  const file = fileNamed(path);
  return file && kept(`file ${path}`, async () => new DocumentView(file, await bodyOf(file)));
}
