// The frame of the page: navigation, the address after "#", keys and the theme.

const MOST_VIEWS_KEPT = 12;
const main = byId("main");
const query = byId("query");
// The latest views, by name, so that Back finds a list as it was left.
const views = new Map();
// Where the reader was in each entry of the history.
const positions = new Map();
let view = null;
let visit = null;

async function kept(name, make) {
  const made = views.get(name) ?? (await make());
  const found = views.get(name) ?? made;
  views.delete(name);
  views.set(name, found);
  // A named view holds filters and the like, and stays.
  const passing = [...views.keys()].filter((other) => !kind.views.has(other));
  if (passing.length > MOST_VIEWS_KEPT) views.delete(passing[0]);
  return found;
}

async function viewFor(fields) {
  if (fields.has(NOUN) || fields.has("file")) return (await kind.viewFor(fields)) ?? missingView();
  if (fields.has("search"))
    return kept(`search ${fields.get("search")}`, () => searchView(fields.get("search")));
  const name = kind.views.has(fields.get("view")) ? fields.get("view") : [...kind.views.keys()][0];
  const { title, content, make } = kind.views.get(name);
  return make ? make() : kept(name, () => sheetView(title, content(), linkTo({ view: name })));
}

async function route() {
  const address = location.hash;
  const fields = new URLSearchParams(address.slice(1));
  const next = await viewFor(fields);
  if (address !== location.hash) return; // The reader has moved on.
  const isFirst = !view;
  if (view) positions.set(visit, { view, position: view.position() });
  if (!history.state?.visit) history.replaceState({ visit: `${Date.now()} ${positions.size}` }, "");
  visit = history.state.visit;
  if (next !== view) display(next);
  view.show(fields);
  if (!isFirst && document.activeElement !== query) view.focus?.();
  if (positions.get(visit)?.view === view) view.restore(positions.get(visit).position);
  if (fields.has("search") && document.activeElement !== query) query.value = fields.get("search");
  showMenu(false);
  document.body.dataset.shown = address;
  if (isFirst) requestAnimationFrame(() => setTimeout(() => kind.afterFirstView?.()));
}

function display(next) {
  const isFirst = !view;
  view = next;
  if (view.missedSigning) view.refresh();
  view.missedSigning = false;
  fill(main, view.element);
  if (!isFirst) main.scrollTop = 0;
  document.title = `${view.title} · ${summary.title ?? summary.name} · Loccit review`;
  const links = [...document.querySelectorAll("#views a, #files a")];
  for (const link of links) link.removeAttribute("aria-current");
  const current = links.find((link) => link.getAttribute("href") === view.link);
  current?.setAttribute("aria-current", "page");
  if (current?.closest("#files")) bringIntoView(byId("files"), current, true);
  if (!isFirst && document.activeElement !== query) {
    main.setAttribute("aria-label", view.title);
    main.focus({ preventScroll: true });
  }
}

function missingView() {
  const why = `What it named is no longer in this ${summary.kind}. Search for its words instead.`;
  return sheetView("Not found", [
    h("h1", `This link leads nowhere in this ${summary.kind}`),
    h("p.byline", why),
  ]);
}

const pageNotice = () => h("p.byline", byId("notice").textContent);

function buildNavigation() {
  byId("pack-name").textContent = summary.title ?? summary.name;
  kind.views.set("sign-off", { title: "Sign-off", make: () => kept("sign-off", () => new SignOffView()) });
  const viewLink = ([name, { title, size }]) => {
    const number =
      name === "sign-off" ? h("span.number", { id: "progress" }) : size > 0 && h("span.number", String(size));
    return h("li", h("a", { href: linkTo({ view: name }) }, title, " ", number));
  };
  fill(byId("views"), [...kind.views].map(viewLink));
  if (kind.fileLinks) fill(byId("files"), kind.fileLinks());
  else byId("home").after(h("nav", { "aria-label": "Views" }, byId("views")));
  showProgress();
}

function showProgress() {
  byId("progress").textContent = [signing.doneCount(), kind.size]
    .map((n) => n.toLocaleString("en"))
    .join(" of ");
  byId("progress").title = progressText();
}

function onSigning({ detail: key }) {
  showProgress();
  for (const other of views.values()) other.missedSigning = other !== view;
  view?.refresh(key);
  if (signing.isAtRisk)
    notify("This browser does not keep your work. Save it under Sign-off before you leave.");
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

/** Move the keyboard between the chosen item and its quote. */
function crossOver() {
  if (view.source?.element.contains(document.activeElement)) view.focus?.();
  else view.source?.focusQuote();
}

const press = (selector) => () => main.querySelector(selector)?.click();
const stepFile = (by) => () => (view.stepFile ? view : kind).stepFile?.(by);
const KEYS = new Map([
  ["j", () => view.step(1)],
  ["k", () => view.step(-1)],
  ["]", stepFile(1)],
  ["[", stepFile(-1)],
  ["n", () => kind.next()],
  ["s", crossOver],
  ["u", () => view.source?.nextUncited()],
  ["x", press("button.tick")],
  ["c", press("button.correct")],
  ["m", press("button.say")],
  ["o", () => (location.hash = linkTo({ view: [...kind.views.keys()][0] }))],
  ["/", () => (query.focus(), query.select())],
  ["?", () => byId("help").showModal()],
]);

function onKey(event) {
  const isTyping = event.target.matches("textarea, select, input[type=search], input[type=text]");
  if (event.key === "Escape") {
    showMenu(false);
    if (isTyping) {
      main.focus();
      view.focus?.();
    } else if (!document.querySelector("dialog[open]")) press("a.close")();
  }
  // Many keyboards need AltGr, or Option, for the brackets.
  const isBrowsers =
    event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /\w/.test(event.key));
  const isOff = !view || document.querySelector("dialog[open]") || !byId("use-keys").checked;
  if (isTyping || isBrowsers || isOff || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
}

function listenToSearch() {
  let timer;
  function search() {
    const address = linkTo(
      query.value.trim() ? { search: query.value.trim() } : { view: [...kind.views.keys()][0] },
    );
    if (location.hash.startsWith("#search=")) location.replace(address);
    else if (query.value.trim()) location.hash = address;
  }
  query.addEventListener("focus", () => showMenu(false));
  query.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 150);
  });
  query.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    clearTimeout(timer);
    const isShown = document.body.dataset.shown === linkTo({ search: query.value.trim() });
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
  history.scrollRestoration = "manual";
  byId("use-keys").checked = preference("keys") !== "false";
  on("use-keys", "change", (event) => preference("keys", event.target.checked));
  on("skip", "click", () => main.focus());
  on("menu", "click", () => showMenu(!document.body.classList.contains("menu-open")));
  on("side", "click", (event) => event.target.closest("a") && showMenu(false));
  on("main", "pointerdown", () => showMenu(false));
  on("show-help", "click", () => byId("help").showModal());
  on("close-help", "click", () => byId("help").close());
  on("show-print", "click", askWhatToPrint);
  on("close-print", "click", () => byId("print").close());
  // A second click on the chosen item changes no address, and must still lead back to its quote.
  on("main", "click", (event) => event.target.closest("a[aria-current]") && view.source?.showAgain());
  addEventListener("keydown", onKey);
  addEventListener("hashchange", route);
  addEventListener("signing", onSigning);
  listenToSearch();
  buildNavigation();
  route();
}

start();
