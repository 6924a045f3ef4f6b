// The frame of the page: navigation, the address after "#", keys and the theme.

const VIEWS = new Map([
  ["overview", { title: "Overview", render: overview }],
  ["conflicts", { title: "Conflicts", render: conflictsView, size: pack.conflicts.items.length }],
  ["timeline", { title: "Timeline", render: timelineView, size: timeline().bullets.length }],
  ["totals", { title: "Totals", render: totalsView, size: pack.totals.length }],
]);
const main = byId("main");
const query = byId("query");
const scrolledTo = new Map();
let fileView = null;
let shownAddress = null;

async function route() {
  const address = location.hash;
  const fields = new URLSearchParams(address.slice(1));
  const file = fields.has("claim")
    ? fileOfClaim(fields.get("claim"))
    : fields.has("file") && fileNamed(fields.get("file"));
  const name = VIEWS.has(fields.get("view")) ? fields.get("view") : "overview";
  const loaded = await (file ? bodyOf(file) : fields.has("search") && searchView(fields.get("search")));
  if (address !== location.hash) return; // The reader has moved on.
  scrolledTo.set(shownAddress, main.scrollTop);
  if (file) {
    if (fileView?.file !== file) {
      fileView = new FileView(file, loaded);
      display(fileView.element, file.path, linkTo({ file: file.path }));
    }
    fileView.choose(fields.get("claim"), fields.get("mark"));
    if (shownAddress !== null) fileView.card?.firstChild.focus({ preventScroll: true });
  } else {
    fileView = null;
    if (loaded) display(loaded, "Search", null);
    else if (file === undefined) display(missingView(), "Not found", null);
    else display(VIEWS.get(name).render(), VIEWS.get(name).title, linkTo({ view: name }));
    main.scrollTop = scrolledTo.get(address) ?? 0;
  }
  if (loaded && !file && document.activeElement !== query) query.value = fields.get("search");
  shownAddress = address;
  document.body.dataset.shown = address;
}

function display(content, title, link) {
  fill(main, content);
  document.title = `${title} · ${pack.name} · Loccit review`;
  byId("side").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = [...byId("side").querySelectorAll("a")].find(
    (other) => other.getAttribute("href") === link,
  );
  current?.setAttribute("aria-current", "page");
  if (current) bringIntoView(current.closest("ul"), current, true);
  if (shownAddress !== null && document.activeElement !== query) {
    main.setAttribute("aria-label", title);
    main.focus({ preventScroll: true });
  }
}

function missingView() {
  const why =
    "A claim gets a new link when it is corrected or its file is read again. Search for its words instead.";
  return h("article.sheet", h("h1", "This link leads nowhere in this pack"), h("p.byline", why));
}

function buildNavigation() {
  byId("pack-name").textContent = pack.name;
  const viewLink = ([view, { title, size }]) =>
    h("li", h("a", { href: linkTo({ view }) }, title, " ", size > 0 && h("span.number", String(size))));
  fill(byId("views"), [...VIEWS].map(viewLink));
  const fileLink = (file) => {
    const cut = file.path.lastIndexOf("/") + 1;
    const name = h("bdi", h("span.folder", file.path.slice(0, cut)), file.path.slice(cut));
    return h(
      "li",
      h("a", { href: linkTo({ file: file.path }), title: file.path }, name, stateTag(file), strip(file)),
    );
  };
  fill(byId("files"), pack.files.map(fileLink));
}

function showMenu(isOpen) {
  byId("menu").setAttribute("aria-expanded", isOpen);
  document.body.classList.toggle("menu-open", isOpen);
}

function useTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light" : "Dark";
  byId("theme").setAttribute("aria-label", `${byId("theme").textContent} theme`);
}

/** Stepping through claims leaves one entry in the history, so that Back returns to the list it came from. */
function step(by) {
  const links = [...main.querySelectorAll(fileView ? "a.claim" : "a.result, a.cite, .file-table a")].filter(
    (link) => !link.closest("details:not([open])"),
  );
  const position = links.indexOf(fileView ? fileView.card?.firstChild : document.activeElement);
  const next = links[position < 0 ? 0 : position + by];
  if (next && fileView) location.replace(next.href);
  else next?.focus();
}

function stepFile(by) {
  const next = pack.files[fileView ? fileView.file.index + by : 0];
  if (next) location.hash = linkTo({ file: next.path });
}

const KEYS = new Map([
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["]", () => stepFile(1)],
  ["[", () => stepFile(-1)],
  ["s", () => fileView?.crossOver()],
  ["c", () => main.querySelector("button.correct")?.click()],
  ["o", () => (location.hash = linkTo({ view: "overview" }))],
  ["/", () => (query.focus(), query.select())],
  ["?", () => byId("help").showModal()],
]);

function onKey(event) {
  const isTyping = event.target.matches("textarea, input[type=search]");
  if (event.key === "Escape") {
    showMenu(false);
    if (isTyping) (fileView?.card?.firstChild ?? main).focus();
  }
  // Many keyboards need AltGr, or Option, for the brackets.
  const isBrowsers =
    event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /\w/.test(event.key));
  if (isTyping || isBrowsers || byId("help").open || !byId("use-keys").checked || !KEYS.has(event.key))
    return;
  event.preventDefault();
  KEYS.get(event.key)();
}

function listenToSearch() {
  let timer;
  function search() {
    const address = linkTo(query.value.trim() ? { search: query.value.trim() } : { view: "overview" });
    if (location.hash.startsWith("#search=")) location.replace(address);
    else if (query.value.trim()) location.hash = address;
  }
  query.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 150);
  });
  query.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    clearTimeout(timer);
    const isShown = shownAddress === linkTo({ search: query.value.trim() });
    if (isShown) main.querySelector("a.result")?.focus();
    else search();
  });
}

function start() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const followSystem = () => useTheme(preference("theme") ?? (prefersDark.matches ? "dark" : "light"));
  const on = (id, type, listener) => byId(id).addEventListener(type, listener);
  followSystem();
  prefersDark.addEventListener("change", followSystem);
  on("theme", "click", () => {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    preference("theme", theme);
    useTheme(theme);
  });
  byId("use-keys").checked = preference("keys") !== "false";
  on("use-keys", "change", (event) => preference("keys", event.target.checked));
  on("skip", "click", () => main.focus());
  on("menu", "click", () => showMenu(!document.body.classList.contains("menu-open")));
  on("side", "click", (event) => event.target.closest("a") && showMenu(false));
  on("show-help", "click", () => byId("help").showModal());
  on("close-help", "click", () => byId("help").close());
  // A second click on the chosen claim changes no address, and must still lead back to its quote.
  on("main", "click", (event) => event.target.closest("a.claim[aria-current]") && fileView.showMarks());
  addEventListener("keydown", onKey);
  addEventListener("hashchange", route);
  listenToSearch();
  buildNavigation();
  route();
}

start();
