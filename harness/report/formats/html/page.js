// The page as a whole: what the search and the filters leave on show, and which case the reader is at.

const CARDS_PER_PAGE = 25;
const OPEN_AT_FIRST = 3;
/** The cases of each failure's card. A card keeps them all under a search, since its commands cover them all. */
const GROUPS = Map.groupBy(DATA.cases.filter((one) => one.failure), (one) => one.failure.group);

const selects = Object.keys(FILTERS).flatMap(drawFilter);
const controls = [byId("search"), ...selects];
const query = () => Object.fromEntries(controls.map(({ name, value }) => [name, value]));
const cards = () => [...byId("cards").querySelectorAll(".card")];

/** `leaders` has the first case found of each failure's card, and `others` the cases that have no such card. */
const listing = { found: [], leaders: [], others: [], moreCards: null, grid: null };
/** The card last used or scrolled to, and the panel within it. The focus cannot tell, since a click on text takes it away. */
const current = { card: null, panel: null };

function refresh() {
  const { implementation } = query();
  const found = casesFound(query());
  const fails = (one) => one.failure && statusUnder(one, implementation) === "failed";
  const failed = found.filter(fails);
  const leaders = [...Map.groupBy(failed, (one) => one.failure.group).values()].map(([first]) => first);
  const unread = casesUnread(query());
  const nothing = unread.length ? "Nothing that this page holds matches." : "No case matches.";
  const grid = found.length ? drawGrid(found, implementation, visit) : el("p.empty", nothing);
  byId("cards").replaceChildren();
  const draw = (one) => drawGroup(GROUPS.get(one.failure.group), one);
  const moreCards = paged(leaders, CARDS_PER_PAGE, draw, byId("cards"));
  Object.assign(listing, { found, leaders, others: found.filter((one) => !fails(one)), moreCards, grid });
  current.card = current.panel = null;

  for (const select of selects) select.classList.toggle("chosen", Boolean(select.value));
  for (const card of cards().slice(0, OPEN_AT_FIRST)) card.reveal();
  const distinct = leaders.length < failed.length ? `, ${grouped(leaders.length)} distinct` : "";
  const part = found.length < DATA.cases.length ? `${grouped(found.length)} of ` : "";
  byId("unknown").hidden = true;
  byId("unread").hidden = !unread.length;
  if (unread.length) byId("unread").replaceChildren(...drawUnread(unread));
  byId("failures").hidden = !failed.length;
  byId("failure-count").textContent = counted(failed.length, "case") + distinct;
  byId("case-count").textContent = part + counted(DATA.cases.length, "case");
  byId("grid").replaceChildren(grid);
}

function cardOf(one) {
  if (listing.others.includes(one)) return cardInGrid(listing.grid, one);
  const index = listing.leaders.findIndex((leader) => leader.failure.group === one.failure.group);
  while (cards().length <= index) listing.moreCards();
  return cards()[index];
}

function remember() {
  writeAddress({ case: current.card?.open && current.card.shown.id, ...query() });
}

/** Opens a case that the search and the filters have found. */
function visit(one) {
  if (!one) return;
  const card = cardOf(one);
  card.reveal(one);
  card.firstChild.focus({ preventScroll: true });
  card.scrollIntoView();
  Object.assign(current, { card, panel: null });
  remember();
}

/** Goes through the failures' cards, and on through the other cases. */
function visitNeighbour(direction) {
  const { card } = current;
  const stops = [...listing.leaders, ...listing.others];
  const index = cards().includes(card) ? cards().indexOf(card) : stops.indexOf(card?.shown);
  visit(stops[index + direction]);
}

function onUse({ target }) {
  const card = target.closest(".card");
  if (!card) return;
  Object.assign(current, { card, panel: target.closest(".panel") });
  remember();
}

/** Once the card that the address names is mostly out of view, an open one that is mostly in view takes over. */
function onScroll() {
  const isRead = (card) => shareInView(card) >= 0.5;
  if (!current.card?.open || isRead(current.card)) return;
  const card = [...document.querySelectorAll(".card[open]")].find(isRead);
  if (!card) return;
  Object.assign(current, { card, panel: null });
  remember();
}

function followAddress() {
  const address = readAddress();
  function fill(valueOf) {
    for (const control of controls) control.value = valueOf(control.name) ?? "";
    // A link may come from another run, with a value that this one does not offer.
    for (const select of selects) select.selectedIndex = Math.max(0, select.selectedIndex);
    refresh();
  }
  fill((name) => address.get(name));
  if (!address.has("case")) return;
  const one = DATA.cases.find(({ id }) => id === address.get("case"));
  if (one && !listing.found.includes(one)) fill(() => "");
  visit(one);
  withProperties(byId("unknown"), { hidden: Boolean(one), textContent: "This report does not hold the linked case." });
}

function switchRaw() {
  byId("raw").ariaPressed = view.raw = !view.raw;
  for (const line of document.querySelectorAll(".text")) line.redraw();
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

/** The toolbar covers the top of the window, and may wrap. */
function clearToolbar() {
  const toolbar = document.querySelector("nav");
  const covered = getComputedStyle(toolbar).position === "sticky" ? toolbar.offsetHeight : 0;
  document.documentElement.style.scrollPaddingTop = `${covered + 4}px`;
}

byId("filters").append(...selects);
for (const control of controls) {
  control.oninput = () => {
    refresh();
    remember();
  };
}
byId("raw").onclick = switchRaw;
byId("theme").onclick = switchTheme;
byId("to-cases").onclick = () => byId("cases").scrollIntoView();
for (const type of ["pointerdown", "focusin"]) byId("app").addEventListener(type, onUse);
// A click may show another case of a card. A toggle does not bubble, and also comes from cards that open by themselves.
byId("app").addEventListener("click", ({ target }) => target.matches(".member") && remember());
byId("app").addEventListener("toggle", ({ target }) => target === current.card && remember(), true);
addEventListener("scroll", onScroll);
addEventListener("hashchange", followAddress);
// The address says where to be, and the browser's own memory of the scrolling would move away from it.
history.scrollRestoration = "manual";
new ResizeObserver(clearToolbar).observe(document.querySelector("nav"));
if (DATA.coverage.length) drawCoverage();
byId("plain").remove();
byId("app").hidden = false;
clearToolbar();
followAddress();
