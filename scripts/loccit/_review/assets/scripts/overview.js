// The overview: what the pack says, and how far it can be trusted.

const AUDIT_QUESTIONS = {
  spot_check: "Does the cited text support the claim?",
  red_team: "Does each note hold up against its whole source?",
  self_test: "Can questions be answered from the notes alone?",
  omission_probe: "Is a random passage reflected in its note?",
};

const PARTIAL =
  "Coverage is not a share of the text. It is 100% only when a model has read every file, code has found every quote, and every audit has passed.";

const total = (field) => summary.files.reduce((sum, file) => sum + file[field], 0);

function overview() {
  const made = [
    `${pack.imported ? "Imported pack, built" : "Built"} ${dateText(pack.builtAt)}`,
    pack.parts > 0 && count(pack.parts, "part"),
    `checked against the folder ${dateText(pack.writtenAt)}`,
  ];
  return [
    h("h1", { dir: "auto" }, pack.name),
    h("p.byline", made.filter(Boolean).join(" · ")),
    warnings(),
    pack.digest.tldr && h("p.lede", { dir: "auto" }, pack.digest.tldr, " ", digestTags(pack.digest)),
    figures(),
    digestLists(),
    section("Coverage and gaps", coverage()),
    section("Audits", audits()),
    section("What each note cites", legend(), fileTable()),
  ];
}

function warnings() {
  const drifted = pack.files.filter((file) => ["changed", "gone", "new"].includes(file.state));
  return [
    pack.medical &&
      h("p.banner.calm", "A medical pack shows no source text. Its redaction is best-effort, not certified."),
    pack.imported &&
      banner("Another tool wrote this pack. Its claims have no quotes, so code has checked none of them."),
    pack.digest.caveat && banner(pack.digest.caveat),
    drifted.length > 0 &&
      banner(
        `${count(drifted.length, "source")} changed since the build: `,
        drifted
          .slice(0, 5)
          .map((file, index) => [
            index > 0 && ", ",
            h("a", { href: linkTo({ file: file.path }) }, file.path),
          ]),
        drifted.length > 5 && " and others",
        ". Build again to catch up.",
      ),
  ];
}

function figures() {
  const figure = (value, label, meaning, tone = "plain") =>
    h(`div.${tone}`, h("dt", label), h("dd", value), h("dd.meaning", meaning));
  const [claims, found] = [total("claims"), total("found")];
  const isFull = pack.coverage === "100";
  const fullTone = pack.imported ? "plain" : "good";
  const outOf = (number) => [number.toLocaleString("en"), h("small", ` of ${claims.toLocaleString("en")}`)];
  return h(
    "dl.figures",
    figure(
      isFull ? "100%" : "Partial",
      pack.imported ? "Coverage, producer-reported" : "Coverage",
      "100% needs every file read and every audit passed",
      isFull ? fullTone : "warning",
    ),
    figure(
      outOf(found),
      "Quotes found",
      "Code found the words in the source",
      found < claims ? "warning" : "plain",
    ),
    figure(outOf(total("supported")), "Claims audited", "A second model agreed with the claim"),
    figure(h("a", { href: linkTo({ view: "conflicts" }) }, conflictCount()), "Conflicts", comparison()),
  );
}

function conflictCount() {
  return pack.imported ? h("small", "Not checked") : String(pack.conflicts.items.length);
}

function comparison() {
  if (pack.imported) return "Its producer’s are listed as they are";
  return pack.conflicts.compared ? "A model compared the notes" : "Only code compared, and only amounts";
}

const STALE = "It rested on a claim that was changed, so it repeats its claims as they are now";
const digestTags = ({ stale, unjudged }) => [
  stale && [tag("warning", "Stale", STALE), " "],
  unjudged && [tag("warning", "Unjudged", "A model wrote it, and no judge has borne it out"), " "],
];

// As in DIGEST.md, the totals open the key numbers and the conflicts open the risks.
function leadingBullets(key) {
  const total = ({ label, amount, remark, items }) => ({
    text: `${label}: ${amount} (${remark})`,
    cites: items.slice(0, 4).map((item) => item.cite),
  });
  const conflict = ({ confirmed, subject, explanation, sides }) => ({
    text: `${confirmed ? "Conflict" : "Unconfirmed conflict"}: ${subject.replace(/\.$/, "")}. ${explanation}`,
    cites: sides.slice(0, 3),
  });
  if (key === "key_numbers") return pack.totals.map(total);
  return key === "risks" ? pack.conflicts.items.slice(0, 4).map(conflict) : [];
}

function digestLists() {
  const lists = pack.digest.lists
    .filter((list) => list.key !== "timeline")
    .map((list) => ({ ...list, bullets: [...leadingBullets(list.key), ...list.bullets] }));
  const empty = lists.filter((list) => !list.bullets.length && list.why);
  const reasons = [...new Set(empty.map((list) => list.why))].map((why) => {
    const titles = empty.filter((list) => list.why === why).map((list) => list.title);
    return h("p.aside", `Nothing under ${titles.map((title) => `“${title}”`).join(", ")}: `, withCode(why));
  });
  const item = (bullet) =>
    h(
      "li",
      h("span.prose", { dir: "auto" }, bullet.text),
      " ",
      digestTags(bullet),
      bullet.cites.map(citation),
    );
  const filled = lists.filter((list) => list.bullets.length);
  return [filled.map((list) => section(list.title, h("ul.digest", list.bullets.map(item)))), reasons];
}

function coverage() {
  const full = pack.imported
    ? "Its producer reported full coverage."
    : "Every file was read to its end, every quote was found, and every audit passed. That is a measurement, not a proof that nothing was missed.";
  const gaps = pack.gaps.map(withCode);
  const left = [
    pack.binaries > 0 && count(pack.binaries, "binary file"),
    pack.excluded > 0 && count(pack.excluded, "excluded path"),
  ];
  return [
    h(
      "p",
      pack.coverage === "100"
        ? full
        : [withCode(sentence(["Partial", pack.reason].filter(Boolean).join(": "))), " ", PARTIAL],
    ),
    gaps.length > 0 && bulletList(gaps.slice(0, 8)),
    gaps.length > 8 &&
      h("details", h("summary", count(gaps.length - 8, "more gap")), bulletList(gaps.slice(8))),
    left.some(Boolean) &&
      h("p.aside", withCode(`Left out: ${left.filter(Boolean).join(" and ")}. \`loccit scan\` names each.`)),
  ];
}

function audits() {
  const row = (audit) =>
    h(
      "div.audit",
      h("div", h("h3", audit.title), h("p", AUDIT_QUESTIONS[audit.key])),
      h(
        audit.auditors.length ? "div" : "div.wide",
        audit.rates.map(gauge),
        h("p.remark", sentence(audit.remark)),
      ),
      audit.auditors.length > 0 && h("div", audit.auditors.map(gauge)),
    );
  const key =
    "The dot is the rate, the bar its 95% interval, and the upright line the threshold. The auditors were tested too, with planted faults and true controls.";
  return [pack.audits.some((audit) => audit.auditors.length) && h("p.aside", key), pack.audits.map(row)];
}

function gauge({ label, rate, low, high, percent, detail, threshold }) {
  const fails = rate < threshold;
  return h(
    fails ? "div.gauge.fails" : "div.gauge",
    h("p", h("span", label), " ", h("strong", percent)),
    h(
      "div.track",
      { "aria-hidden": true },
      h("span.interval", { style: { left: `${low}%`, width: `${high - low}%` } }),
      h("span.threshold", { style: { left: `${threshold}%` } }),
      h("span.rate", { style: { left: `${rate}%` } }),
    ),
    h("p.detail", h("span", detail), " ", h("span", `${fails ? "under" : "needs"} ${threshold}%`)),
  );
}

function fileTable() {
  const height = `auto ${2 * pack.files.length}rem`; // Reserved, since it is laid out only when it comes into view.
  return h("ul.file-table", { style: { containIntrinsicSize: height } }, pack.files.map(fileRow));
}

function fileRow(file) {
  return h(
    "li",
    h(
      "span.name",
      h("a", { href: linkTo({ file: file.path }), title: file.path }, h("bdi", file.path)),
      stateTag(file),
    ),
    strip(file),
    h("span.number", count(file.claims, "claim")),
  );
}
