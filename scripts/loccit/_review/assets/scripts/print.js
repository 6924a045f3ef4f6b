// Paper. The screen shows a stretch at a time, so a printout is composed apart, and whole.

// What the reader chose under Print. The browser's own command prints the view, with the defaults.
let printChoices = null;

function printedHead(title, ...lines) {
  const signers = signing
    .keys()
    .flatMap((key) => signing.entriesOn(key).filter((e) => e.checked && signing.holds(e)));
  const names = [...new Set(signers.map((entry) => entry.by ?? signing.name))].filter(Boolean);
  const signed = `${capital(progressText())}${names.length ? `, by ${names.join(" and ")}` : ""}`;
  return h(
    "header",
    h("h1", { dir: "auto" }, title),
    h("p.byline", [...lines, signed].filter(Boolean).join(" · ")),
  );
}

/** Each of `rows` is what is said, and the source's words for it. */
function besideQuotes(title, headings, rows) {
  const cell = (content) => h("td", { dir: "auto" }, content);
  return h(
    "table.beside",
    h("colgroup", h("col"), h("col")),
    h(
      "thead",
      title && h("tr", h("th.title", { colspan: 2 }, title)),
      h(
        "tr",
        headings.map((text) => h("th", text)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) => h("tr", row.map(cell))),
    ),
  );
}

function printedQuote(quote, ...place) {
  return h(
    "blockquote",
    quote ? ["“", quote, "”"] : h("span.aside", "The words are not kept."),
    " ",
    h("cite", place),
  );
}

/** Each file is named once, and `path` not at all. */
function printedPassages(passages, path) {
  return [...Map.groupBy(passages, (passage) => passage.file)].map(([file, some]) => [
    file !== path && h("p.aside", h("bdi", file)),
    some.map(({ quote, loc }) => printedQuote(quote, loc)),
  ]);
}

addEventListener("beforeprint", () => {
  const content = printChoices ? kind.printout(printChoices) : view?.printout?.();
  fill(byId("printout"), content);
  document.body.classList.toggle("has-printout", Boolean(content));
  kind.beforePrint?.();
});

addEventListener("afterprint", () => {
  fill(byId("printout"));
  printChoices = null;
});

function askWhatToPrint() {
  const choices = kind.printChoices().map(([name, label, isOn]) => {
    const box = h("input", { type: "checkbox", name, checked: isOn ? "" : null });
    return { name, box, label: h("label", box, " ", label) };
  });
  async function printNow() {
    byId("print").close();
    await kind.loadForPrint?.();
    printChoices = Object.fromEntries(choices.map(({ name, box }) => [name, box.checked]));
    print();
  }
  fill(
    byId("print-choices"),
    choices.map((choice) => choice.label),
  );
  byId("print-now").onclick = printNow;
  if (choices.length) byId("print").showModal();
  else printNow();
}
