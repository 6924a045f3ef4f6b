// What the reader has ticked, corrected and said. The browser keeps it until a command takes it in.

class Signing {
  #storage = `work-${summary.kind}-${summary.identity ?? location.pathname}`;
  // Whether there is work that the browser would not keep, and that has not been saved.
  isAtRisk = false;

  constructor() {
    this.name = preference("name") ?? "";
    this.load();
    addEventListener("storage", (event) => {
      if (!event.key?.endsWith(this.#storage)) return;
      this.load();
      this.#tell();
    });
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
  }

  /** `own` is this browser's work, `opened` that of files which were opened here. */
  load() {
    let stored = null;
    try {
      stored = JSON.parse(preference(this.#storage));
    } catch {
      // Another program wrote it.
    }
    const taken = new Map(summary.signOffs.map((entry) => [`${keyNow(entry.item)} ${entry.at}`, entry]));
    const isOpen = (entry) => !taken.has(`${keyNow(entry.item)} ${entry.at}`);
    this.own = new Map((stored?.own ?? []).filter(isOpen).map((entry) => [keyNow(entry.item), entry]));
    this.opened = (stored?.opened ?? []).filter(isOpen);
    this.#index();
  }

  /** Of each person, their latest word on each item. */
  #index() {
    this.signed = new Map();
    for (const entry of [...summary.signOffs, ...this.opened]) {
      const key = keyNow(entry.item);
      if (!this.signed.has(key)) this.signed.set(key, new Map());
      if (!(this.signed.get(key).get(entry.by)?.at > entry.at)) this.signed.get(key).set(entry.by, entry);
    }
  }

  #keep() {
    const text = JSON.stringify({ own: [...this.own.values()], opened: this.opened });
    this.isAtRisk = preference(this.#storage, text) !== text;
  }

  #tell(key) {
    dispatchEvent(new CustomEvent("signing", { detail: key }));
  }

  rename(name) {
    this.name = name.trim();
    preference("name", this.name);
  }

  mine(key) {
    return this.own.get(key) ?? this.signed.get(key)?.get(this.name);
  }

  others(key) {
    return [...(this.signed.get(key)?.values() ?? [])].filter((entry) => entry.by !== this.name);
  }

  entriesOn(key) {
    return [this.mine(key), ...this.others(key)].filter(Boolean);
  }

  holds(entry) {
    return entry.basis === kind.basisOf(keyNow(entry.item));
  }

  /** One word for an entry, as the workbook has it too. An entry that says nothing has none. */
  standingOf(entry) {
    if (entry.change === "struck" && !kind.basisOf(keyNow(entry.item))) return "struck";
    if (!entry.checked && !entry.comment && !entry.correction) return "";
    if (!this.holds(entry)) return "lapsed";
    if (entry.correction?.strike) return "struck";
    if (entry.correction?.undo) return "restored";
    if (entry.correction || (entry.checked && entry.change === "corrected")) return "corrected";
    return entry.checked ? "checked" : "comment";
  }

  isDone(key) {
    return this.entriesOn(key).some((entry) => entry.checked && this.holds(entry));
  }

  /** The reader's own correction, which the command has yet to make. */
  pending(key) {
    const entry = this.mine(key);
    return entry && this.holds(entry) ? entry.correction : null;
  }

  keys() {
    return [...new Set([...this.signed.keys(), ...this.own.keys()])];
  }

  doneCount() {
    return this.keys().filter((key) => this.isDone(key) && (kind.counts?.(key) ?? true)).length;
  }

  /** A lapsed entry keeps its words and loses its tick. */
  update(key, about, changes) {
    const earlier = this.mine(key);
    this.own.set(key, {
      item: key,
      about,
      basis: kind.basisOf(key),
      at: new Date().toISOString(),
      checked: Boolean(earlier?.checked && this.holds(earlier)),
      comment: earlier?.comment ?? "",
      correction: this.pending(key) ?? null,
      ...changes,
    });
    this.#keep();
    this.#tell(key);
  }

  /** The text of the file to save. */
  saved() {
    const mine = this.keys().flatMap((key) => this.mine(key) ?? []);
    const entries = mine.map(({ item, about, basis, at, checked, comment, correction = null }) => {
      return { item, about, basis, at, checked, comment, correction };
    });
    const head = { generated_by: "loccit review", schema_version: 1, kind: summary.kind, name: summary.name };
    return `${JSON.stringify({ ...head, by: this.name, entries }, null, 2)}\n`;
  }

  /** Take in a saved file. Returns how many of its entries are about this page. */
  open({ schema_version: version, kind: itsKind, by, entries }) {
    const isEntry = (entry) =>
      ["item", "about", "basis", "at", "comment"].every((field) => typeof entry?.[field] === "string");
    if (version !== 1 || itsKind !== summary.kind || typeof by !== "string" || !entries.every(isEntry))
      return 0;
    const known = entries.filter((entry) => kind.basisOf(keyNow(entry.item))).length;
    if (!known) return 0;
    this.opened = [...this.opened.filter((entry) => entry.by !== by), ...entries.map((e) => ({ ...e, by }))];
    this.#index();
    this.#keep();
    this.#tell();
    return known;
  }
}

/** A claim gets a new ID when it is corrected. */
const keyNow = (key) => (Object.hasOwn(summary.moved ?? {}, key) ? summary.moved[key] : key);
const signing = new Signing();
