// Conflicts, the timeline and totals.

function conflictsView() {
  const { items, remark, reported } = pack.conflicts;
  return [
    h("h1", "Conflicts"),
    h("p.byline", remark),
    items.map(conflict),
    reported.length > 0 && bulletList(reported),
  ];
}

function conflict(item) {
  const status = item.confirmed
    ? tag("audited", "Confirmed by a model")
    : tag(
        "warning",
        "Unconfirmed",
        "Code found values that differ. No model has judged whether they conflict.",
      );
  return h(
    "section.conflict",
    h("header", h("h2", { dir: "auto" }, capital(item.subject)), status, tag("plain", capital(item.kind))),
    h("p.prose", { dir: "auto" }, item.explanation),
    h("div.sides", item.sides.map(passage)),
  );
}

function passage(side) {
  const words = side.quote && [
    side.before,
    side.found ? h("mark.chosen", side.quote) : side.quote,
    side.after,
  ];
  return h(
    "figure.passage",
    h("figcaption", citation(side)),
    words ? h("blockquote", { dir: "auto" }, words) : h("p.aside", side.says || "The passage is not shown."),
  );
}

const timeline = () =>
  summary.digest.lists.find((list) => list.key === "timeline") ?? { bullets: [], why: "" };

function timelineView() {
  const { bullets, why } = timeline();
  const event = (bullet) =>
    h(
      "li",
      h("span.date", dayText(bullet.date)),
      h("div", h("p.prose", { dir: "auto" }, bullet.text), digestTags(bullet), bullet.cites.map(citation)),
    );
  return [
    h("h1", "Timeline"),
    h(
      "p.byline",
      bullets.length ? count(bullets.length, "event") : withCode(why ? `No events: ${why}` : "No events."),
    ),
    h("ol.timeline", bullets.map(event)),
  ];
}

function totalsView() {
  const about =
    "Code added these up. An item counts once however often it is mentioned, and currencies are never mixed.";
  return [
    h("h1", "Totals"),
    h("p.byline", pack.totals.length ? about : "This pack has no totals."),
    pack.totals.map(totalOf),
    pack.withheldTotals.length > 0 && section("Not added up", bulletList(pack.withheldTotals)),
  ];
}

function totalOf(sum) {
  const row = (item) =>
    h("tr", h("th", { scope: "row" }, item.label), h("td", citation(item.cite)), h("td.amount", item.amount));
  const head = h(
    "tr",
    h("th", { scope: "col" }, "Item"),
    h("th", { scope: "col" }, "Source"),
    h("th.amount", { scope: "col" }, "Amount"),
  );
  return h(
    "details.total",
    h(
      "summary",
      h("span.prose", { dir: "auto" }, sum.label),
      h("span.aside", count(sum.items.length, "item")),
      !sum.complete && tag("warning", "May be incomplete"),
      sum.items.some((item) => !item.cite.found) && tag("warning", "A source has changed"),
      h("strong.amount", sum.amount),
    ),
    h("table", h("thead", head), h("tbody", sum.items.map(row))),
    h("p.aside", sentence(sum.remark)),
  );
}
