// The image of a PDF's page, with a box on the chosen words.

class PageImages {
  constructor(file, body) {
    this.file = file;
    this.body = body;
    this.boxes = [];
    this.label = h("span");
    this.turns = [
      [-1, "‹", "Previous page"],
      [1, "›", "Next page"],
    ].map(([step, sign, name]) =>
      h(
        "button.quiet",
        { type: "button", "aria-label": name, onclick: () => this.show(this.page + step) },
        sign,
      ),
    );
    const zoom = h("button.quiet", { type: "button", "aria-pressed": false }, "Zoom");
    zoom.addEventListener("click", () => {
      zoom.setAttribute("aria-pressed", this.element.classList.toggle("zoomed"));
      this.show(this.page);
    });
    this.controls = h("span.pager", zoom, this.turns[0], this.label, this.turns[1]);
    this.element = h("div.pages", { role: "region", "aria-label": "Image of the page", tabindex: 0 });
  }

  /** `isExact` is false where a mark stands for a whole page. */
  choose(marks, isExact) {
    this.boxes = isExact ? marks.flatMap((mark) => this.body.boxes[mark] ?? []) : [];
    this.boxes.sort((one, other) => one[0] - other[0]);
    const row = marks.length > 0 && this.body.rows[parseMark(marks[0]).first];
    this.unboxedPage = row && !this.boxes.length && rowOf(this.body, parseMark(marks[0]).first).page;
    if (marks.length) this.goTo(parseMark(marks[0]).first);
    else this.show(this.page ?? 1);
  }

  goTo(unit) {
    this.show((this.body.rows[unit] && rowOf(this.body, unit).page) || 1);
  }

  show(page) {
    if (page < 1 || page > this.body.pages) return;
    this.page = page;
    this.label.textContent = `Page ${page} of ${this.body.pages}`;
    this.turns[0].setAttribute("aria-disabled", page === 1);
    this.turns[1].setAttribute("aria-disabled", page === this.body.pages);
    // Words that run over the end of a page bring the next one with them.
    const boxed = [...new Set(this.boxes.map((box) => box[0]))];
    fill(
      this.element,
      (boxed[0] === page ? boxed : [page]).map((number) => this.sheet(number)),
    );
    this.element.scrollTop = 0;
    const box = this.element.querySelector(".box");
    if (box) bringIntoView(this.element, box);
  }

  sheet(page) {
    const image = imageOf(this.file, page);
    if (!image)
      return h(
        "p.aside",
        `Page ${page} has no image here. ${this.body.noImage[page] ?? "Only cited pages get one."}`,
      );
    const box = ([, left, top, width, height]) =>
      h("span.box", {
        style: { left: `${left}%`, top: `${top}%`, width: `${width}%`, height: `${height}%` },
      });
    // Blank side margins are mostly hidden, so that the type is as large as it can be.
    const [left, right] = image.margins.map((margin) => Math.min(Math.max(margin - 4, 0), 20));
    const scale = 100 / (100 - left - right);
    const style = {
      aspectRatio: `${image.width} / ${image.height}`,
      width: `${100 * scale}%`,
      left: `${-left * scale}%`,
    };
    const alt = `Page ${page} of ${this.file.path}. Its text is under Source text.`;
    const boxes = this.boxes.filter(([number]) => number === page).map(box);
    return [
      page === this.unboxedPage &&
        h("p.aside", "The words are on this page, but are not boxed on its image."),
      h(
        "div.paper",
        h("div", { style }, h("img", { src: `data:image/png;base64,${image.png}`, alt }), boxes),
      ),
    ];
  }
}
