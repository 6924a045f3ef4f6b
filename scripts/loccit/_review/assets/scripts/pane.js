// A source's text, and for a PDF the images of its pages.

const PDF_LAYOUTS = { both: "Both", text: "Text", page: "Page" };
let pdfLayout = matchMedia("(max-width: 56rem)").matches ? "text" : null;

class SourcePane {
  /** `layout` is how a PDF is shown until the reader chooses. */
  constructor(file, body, layout) {
    this.file = file;
    this.text = body.rows && new SourceText(body);
    this.pages = body.rows && body.pages && new PageImages(file, body);
    this.element = h("div.source");
    if (!this.text) {
      const reason = summary.medical
        ? `A medical ${summary.kind} shows no source text. Open the original at the cited place.`
        : "There is no source text to show.";
      fill(this.element, h("p.aside", reason)).classList.add("absent");
    } else if (this.pages) {
      this.element.dataset.layout = pdfLayout ?? layout;
      fill(this.element, this.tools(), this.text.element, this.pages.element);
    } else fill(this.element, this.text.element);
  }

  tools() {
    const buttons = Object.entries(PDF_LAYOUTS).map(([layout, label]) => {
      const use = (event) => {
        this.element.dataset.layout = pdfLayout = layout;
        for (const other of buttons) other.setAttribute("aria-pressed", other === event.currentTarget);
        this.showAgain();
      };
      const isUsed = layout === this.element.dataset.layout;
      return h("button", { type: "button", "aria-pressed": isUsed, onclick: use }, label);
    });
    return h(
      "div.tools",
      h("span.switch", { role: "group", "aria-label": "Show" }, buttons),
      this.pages.controls,
    );
  }

  /** `isExact` is false where a mark stands for a whole page. */
  choose(marks, isExact = true) {
    this.chosen = [marks, isExact];
    this.text?.choose(marks);
    if (this.pages) this.pages.choose(marks, isExact);
  }

  showAgain() {
    this.choose(...this.chosen);
  }

  goTo(unit) {
    this.text.goTo(unit);
    if (this.pages) this.pages.goTo(unit);
  }

  nextUncited() {
    const unit = this.text?.nextUncited();
    if (unit === undefined) notify(this.text ? "Every passage is cited." : "There is no source text here.");
    else if (this.pages) this.pages.goTo(unit);
  }

  focusQuote() {
    const quote = this.element.querySelector(".text mark.chosen");
    quote?.setAttribute("tabindex", -1);
    (quote ?? this.text?.element)?.focus();
  }

  position() {
    const panes = [...this.element.querySelectorAll(".text, .pages")];
    const scrolls = panes.map((pane) => [pane.scrollLeft, pane.scrollTop]);
    return { file: this.file, range: this.text?.range, page: this.pages?.page, scrolls };
  }

  restore({ file, range, page, scrolls }) {
    if (file !== this.file) return;
    if (range && String(range) !== String(this.text.range)) this.text.show(...range);
    if (page) this.pages.show(page);
    this.element.querySelectorAll(".text, .pages").forEach((pane, index) => pane.scrollTo(...scrolls[index]));
  }
}
