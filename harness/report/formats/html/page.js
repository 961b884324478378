// The page as a whole: search and filters, the list of failures, the grid of cases, and the keys.

const CARDS_PER_PAGE = 25;
const ROWS_PER_PAGE = 200;
const OPEN_AT_FIRST = 3;
const RANKS = { failed: 0, removed: 1, skipped: 2, passed: 3 };

const EQUALITY = { true: "equal", false: "differ" };
/** For each filter, the values that a case has. */
const FILTERS = {
  Status: (one) => [one.status],
  Change: (one) => one.changes ?? [],
  Implementation: (one) => (one.runs ?? []).map(([name]) => name),
  Equality: (one) => ("equal" in one ? [EQUALITY[one.equal]] : []),
  Reason: (one) => one.failure?.reasons ?? [],
  Language: (one) => (one.lang ? [one.lang] : []),
  Tag: (one) => one.tags ?? [],
};

const cases = DATA.cases.toSorted((a, b) => RANKS[a.status] - RANKS[b.status]);
const chosen = new Map();
let groups = [];
let moreCards;

function searchText(one) {
  const { headline, reasons = [], parts = [], conflicts = [] } = one.failure ?? {};
  const panels = [...parts.flatMap((part) => part.panels), ...conflicts];
  const changed = panels.flatMap(({ edits = [], expected, actual }) =>
    edits.flatMap(({ rows }) => rows.flatMap(([a, b]) => [DATA.lines[expected.lines[a]], DATA.lines[actual.lines[b]]])),
  );
  const said = [parts.map((part) => [part.problems, part.notes]), panels.map((panel) => [panel.title, panel.paths])];
  return [one.id, one.tags, one.remark, headline, reasons, said, changed].flat(4).join("\n").toLowerCase();
}

function matches(one, words) {
  for (const [name, value] of chosen) if (!FILTERS[name](one).includes(value)) return false;
  // With both chosen, the status is that of the implementation: "what fails in this one?"
  const [name, status] = [chosen.get("Implementation"), chosen.get("Status")];
  if (name && status === "failed" && !one.runs.some((run) => run[0] === name && run[1] === status)) return false;
  return words.every((word) => (one.text ??= searchText(one)).includes(word));
}

function drawFilter([name, valuesOf]) {
  const counts = new Map();
  for (const one of cases) for (const value of valuesOf(one)) counts.set(value, (counts.get(value) ?? 0) + 1);
  if ([...counts.values()].every((count) => count === cases.length)) return [];
  const option = (value) => new Option(`${value} (${grouped(counts.get(value))})`, value);
  const options = [...counts.keys()].sort().map(option);
  const select = withProperties(el("select", new Option(name, ""), options), { ariaLabel: name });
  select.onchange = () => {
    if (select.value) chosen.set(name, select.value);
    else chosen.delete(name);
    select.classList.toggle("chosen", chosen.has(name));
    refresh();
  };
  return [select];
}

function refresh() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = cases.filter((one) => matches(one, words));
  const failed = found.filter((one) => one.failure);
  groups = [...Map.groupBy(failed, (one) => one.failure.group).values()];
  byId("failures").hidden = !failed.length;
  const distinct = groups.length < failed.length ? `, ${grouped(groups.length)} distinct` : "";
  byId("failure-count").textContent = counted(failed.length, "case") + distinct;
  byId("cards").replaceChildren();
  moreCards = paged(groups, CARDS_PER_PAGE, drawCard, byId("cards"));
  for (const card of cards().slice(0, OPEN_AT_FIRST)) card.reveal();
  const part = found.length < cases.length ? `${grouped(found.length)} of ` : "";
  byId("case-count").textContent = part + counted(cases.length, "case");
  byId("grid").replaceChildren(found.length ? drawGrid(found) : el("p.empty", "No case matches."));
}

const cards = () => [...document.querySelectorAll(".card")];

function drawGrid(found) {
  const names = [...new Set(found.flatMap(FILTERS.Implementation))];
  function row(one) {
    const runs = new Map(one.runs);
    const open = () => visit(groups.findIndex((group) => group.includes(one)), one);
    const name = one.failure ? button("link", one.id, open) : one.id;
    const tags = (one.tags ?? []).map((tag) => el("span.badge", tag));
    const remark = one.remark && el("span.remark", one.remark);
    return el(
      "tr",
      el("th", sign(one.status), el("span.id", name), changeBadges(one), tags, remark),
      names.map((name) => el(`td.verdict.${runs.get(name) ?? "none"}`, runs.has(name) && sign(runs.get(name)))),
      el(one.equal === false ? "td.failed" : "td", EQUALITY[one.equal]),
      el("td.figure", one.seed),
      el("td", one.lang),
      el("td.figure", one.time),
    );
  }
  const head = el(
    "tr",
    el("th", "Case"),
    names.map((name) => el("th.verdict", name)),
    [el("th", "Equality"), el("th.figure", "Seed"), el("th", "Lang"), el("th.figure", "Seconds")],
  );
  const body = el("tbody");
  const node = el("div", el("div.table", el("table", el("thead", head), body)));
  paged(found, ROWS_PER_PAGE, row, body, node);
  return node;
}

function visit(index, one) {
  if (index < 0 || index >= groups.length) return;
  while (cards().length <= index) moreCards();
  const card = cards()[index];
  card.reveal(one);
  card.firstChild.focus({ preventScroll: true });
  card.scrollIntoView();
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

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.matches("select")) return;
  if (target === byId("search")) {
    if (key === "Enter") visit(0);
    if (key === "Escape" && !target.value) target.blur();
    return;
  }
  const current = cards().indexOf(target.closest(".card"));
  const scope = target.closest(".panel") ?? cards()[Math.max(0, current)];
  const press = (selector) => {
    const node = scope?.querySelector(selector);
    node?.focus();
    node?.click();
    return node;
  };
  const action = {
    "/": () => byId("search").select(),
    "?": () => byId("help").click(),
    j: () => visit(current + 1),
    k: () => visit(current - 1),
    p: () => press('.tab[aria-pressed="false"]'),
    r: switchRaw,
    t: switchTheme,
    ...(current >= 0 && scope.querySelector(".player") && !target.matches("input")
      ? { ArrowLeft: () => press(".back"), ArrowRight: () => press(".next") }
      : {}),
  }[key];
  if (action) {
    event.preventDefault();
    action();
  }
}

byId("filters").append(...Object.entries(FILTERS).flatMap(drawFilter));
byId("search").oninput = refresh;
byId("raw").onclick = switchRaw;
byId("theme").onclick = switchTheme;
document.addEventListener("keydown", onKey);
// The toolbar covers the top of the window, and may wrap.
new ResizeObserver(([{ target }]) => {
  const covered = getComputedStyle(target).position === "sticky" ? target.offsetHeight : 0;
  document.documentElement.style.scrollPaddingTop = `${covered + 4}px`;
}).observe(document.querySelector("nav"));
refresh();
byId("plain").remove();
byId("app").hidden = false;
