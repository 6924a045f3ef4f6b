// A view fills the page below its header. This is what the frame may ask of one.

class View {
  constructor(element, title, link = null) {
    Object.assign(this, { element, title, link });
  }

  /** Draw what the address names within this view. */
  show(fields) {}

  /** The sign-off of an item has changed, or of all if there is no `key`. */
  refresh(key) {}

  /** The links that `j` and `k` step through. */
  step(by) {
    const links = [...this.element.querySelectorAll("a.result, a.cite, .file-table a")].filter(
      (link) => !link.closest("details:not([open])"),
    );
    const position = links.indexOf(document.activeElement);
    links[position < 0 ? 0 : position + by]?.focus();
  }

  /** Where the reader is, so that Back can return there. */
  position() {
    const panes = [byId("main"), ...this.element.querySelectorAll(".note, .grid, .draft")];
    return {
      panes: panes.map((pane) => [pane, pane.scrollTop, pane.scrollLeft]),
      focus: this.element.contains(document.activeElement) && document.activeElement,
      source: this.source?.position(),
    };
  }

  restore({ panes, focus, source }) {
    for (const [pane, top, left] of panes) pane.scrollTo(left, top);
    if (focus) focus.focus({ preventScroll: true });
    if (source) this.source?.restore(source);
  }
}

/** A view that reads like a page of a report. */
const sheetView = (title, content, link) => new View(h("article.sheet", content), title, link);

/** Stepping leaves one entry in the history, so that Back returns to the list it came from. */
const stepTo = (key) => location.replace(linkToItem(key));

/** The first of `keys` after `from` that passes `test`, going round. */
function nextAmong(keys, from, test) {
  const position = keys.indexOf(from);
  return [...keys.slice(position + 1), ...keys.slice(0, position + 1)].find(test);
}
