// The grid of cases by implementation.

const ROWS_PER_PAGE = 200;

/** The cell of one run. That of a failed port also says how it differs. */
function drawVerdict(status, [kind, sentence] = []) {
  const contrast = kind && withProperties(el("small.contrast", kind), { title: sentence });
  return el(`td.verdict.${status ?? "none"}`, status && sign(status), contrast);
}

/** A narrow window has no room for columns, so there the style sheet puts its label before each cell. */
function labelled(label, cell) {
  cell.dataset.label = label;
  return cell;
}

/** `rowOf` on the grid gives the row of a case, and turns to its page if need be. */
function drawGrid(found, implementation, onChoose) {
  const names = implementation ? [implementation] : [...new Set(found.flatMap(FILTERS.implementation))];
  const rows = new Map();
  const grid = el("div");

  function drawRow(one) {
    const runs = new Map(one.runs);
    const contrasts = new Map(one.contrasts);
    const name = button("link", one.id, () => onChoose(one));
    const tags = (one.tags ?? []).map((tag) => el("span.badge", tag));
    const remark = one.remark && el("span.remark", one.remark);
    const row = el(
      "tr",
      el("th", sign(one.status), el("span.id", name), changeBadges(one), tags, remark),
      names.map((name) => labelled(name, drawVerdict(runs.get(name), contrasts.get(name)))),
      el(one.equal === false ? "td.failed" : "td", EQUALITY[one.equal]),
      labelled("seed", el("td.figure", one.seed)),
      labelled("lang", el("td", one.lang)),
      labelled("seconds", el("td.figure", one.time)),
    );
    rows.set(one, row);
    return row;
  }
  function drawFrom(start) {
    const head = el(
      "tr",
      el("th", "Case"),
      names.map((name) => el("th.verdict", name)),
      [el("th", "Equality"), el("th.figure", "Seed"), el("th", "Lang"), el("th.figure", "Seconds")],
    );
    const body = el("tbody");
    const earlier = button("earlier", `Show earlier (${grouped(start)} left)`, () => drawFrom(start - ROWS_PER_PAGE));
    rows.clear();
    grid.replaceChildren(start ? earlier : "", el("div.table", el("table", el("thead", head), body)));
    paged(found.slice(start), ROWS_PER_PAGE, drawRow, body, grid);
  }
  function rowOf(one) {
    if (!rows.has(one)) drawFrom(Math.floor(found.indexOf(one) / ROWS_PER_PAGE) * ROWS_PER_PAGE);
    return rows.get(one);
  }

  drawFrom(0);
  return withProperties(grid, { rowOf });
}

/** The card of a case that is not among the failures. It takes the place of the case's row until it is closed. */
function cardInGrid(grid, one) {
  const row = grid.rowOf(one);
  if (!row.hidden) {
    const card = drawGroup([one]);
    const holder = el("tr.opened", withProperties(el("td", card), { colSpan: row.cells.length }));
    row.after(holder);
    row.hidden = true;
    card.addEventListener("toggle", () => {
      if (card.open) return;
      holder.remove();
      row.hidden = false;
      row.querySelector("button").focus();
    });
  }
  return row.nextSibling.querySelector(".card");
}
