// A file's strip: how much of each stretch its note cites.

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

function paintStrips() {
  for (const element of document.querySelectorAll(".strip"))
    element.style.backgroundImage = gradientOf(pack.files[element.dataset.file]);
}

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
