// Expected beside actual, line by line, with what matched folded away.

const CONTEXT = 3;
const FIRST_ROWS = 30;
const FIRST_VALUES = 12;
const UNFOLD = 200;
const HEAD = 5;
const TAIL = 12;

/** The steps that were sent on each line of the actual output. Those of a screen case are in its frames' titles. */
function stepsByLine(panel) {
  return Map.groupBy(panel.frames ? [] : panel.steps, (step) => step.line);
}

const echoes = (steps = []) => steps.map((step) => [step.column, step.column + step.echo]);

function stepTag(steps, current) {
  if (!steps) return null;
  const [first, last] = [steps[0], steps.at(-1)];
  // A key, a secret or a line typed with echo off leaves nothing in the output, so the tag names it.
  const label = first.echo ? "" : `: ${first.label}`;
  const text = first === last ? `step ${first.number}${label}` : `steps ${first.number}–${last.number}`;
  const tag = el(steps.some((step) => step.number === current) ? "span.step.current" : "span.step", text);
  return withProperties(tag, { title: steps.map((step) => `${step.number}: ${step.label}`).join("\n") });
}

function cell(kind, pane, index, options, tag) {
  if (index === null) return el(`div.cell.${kind}.absent`);
  const number = el("span.number", String(pane.number + index));
  return el(`div.cell.${kind}`, number, el("span.line", drawLine(pane, index, options), tag));
}

/** Rows that are drawn only when asked for. `fromEnd` unfolds those nearest to what follows first. */
function fold(rows, noun, draw, fromEnd = false) {
  if (rows.length <= 1) return rows.map(draw);
  const node = button("fold", counted(rows.length, noun), () => {
    const cut = fromEnd ? Math.max(0, rows.length - UNFOLD) : UNFOLD;
    const [head, tail] = [rows.slice(0, cut), rows.slice(cut)];
    const nodes = fromEnd
      ? [...fold(head, noun, draw, true), ...tail.map(draw)]
      : [...head.map(draw), ...fold(tail, noun, draw)];
    node.replaceWith(...nodes);
    withProperties(nodes[0], { tabIndex: nodes[0].matches("button") ? 0 : -1 }).focus({ preventScroll: true });
  });
  return [node];
}

const omitted = (text) => el("div.omitted", text);
const omittedStart = (pane) => !pane.starts && omitted(`the results hold this from line ${grouped(pane.number)}`);

/** Every row in order, as stretches that match or differ. */
function stretches(panel) {
  const all = [];
  let [a, b] = [0, 0];
  const matching = (end) => ({ same: true, rows: range(b, end).map((index) => ({ a: a + index - b, b: index })) });
  for (const { bounds, rows } of panel.edits) {
    all.push(matching(bounds[2]));
    all.push({ rows: rows.map(([a, b, removed, added, alike]) => ({ a, b, removed, added, alike, changed: true })) });
    [a, b] = [bounds[1], bounds[3]];
  }
  return [...all, matching(Math.min(panel.actual.lines.length, b + panel.expected.lines.length - a))];
}

/** Where the text typed on an actual line stands in the expected one: as far from its end, if it is there at all. */
function echoesIn(expected, actual, spans) {
  if (expected === actual || !spans.length) return spans;
  const [old, now] = [[...expected], [...actual]];
  return spans.flatMap(([start, end]) => {
    const text = now.slice(start, end).join("");
    const found = [old.length - now.length, 0].find((by) => old.slice(start + by, end + by).join("") === text);
    return found === undefined ? [] : [[start + found, end + found]];
  });
}

function sideNames(panel, implementations) {
  const [old, now] = panel.names;
  const name = (kind, role, text) => el(`div.${kind}`, el("b", role), " ", text);
  return panel.golden
    ? [name("expected", "Expected", old), name("actual", "Actual", implementations)]
    : [name("expected", old), name("actual", now)];
}

const drawLookalikes = (names = []) => names.map((name) => el("div.lookalikes", name));

/** What lies after the last row. For a JSON or YAML output, `partial` tells of its values and not of its text. */
function restOf({ values, partial, expected, actual }) {
  if (values) return !(expected.ends && actual.ends) && "the results do not hold the rest of the file";
  return partial ? "there are more changes than the results hold" : !actual.ends && "the rest matches";
}

function drawDiff(panel, implementations) {
  const [expected, actual] = [opened(panel.expected), opened(panel.actual)];
  const steps = stepsByLine(panel);
  function draw({ a, b, removed, added, alike, changed }) {
    const typed = echoes(steps.get(b));
    const theirs = a === null || b === null ? [] : echoesIn(expected.lines[a], actual.lines[b], typed);
    return el(
      changed ? "div.row.changed" : "div.row",
      cell("expected", expected, a, { marks: removed, typed: theirs, changed }),
      cell("actual", actual, b, { marks: added, typed, changed }, stepTag(steps.get(b), panel.step)),
      drawLookalikes(alike),
    );
  }

  const nodes = [];
  const later = [];
  const all = stretches(panel);
  all.forEach(({ same, rows }, number) => {
    const room = Math.max(0, FIRST_ROWS - nodes.length);
    if (!same || later.length || !room) {
      const count = later.length ? 0 : room;
      nodes.push(...rows.slice(0, count).map(draw));
      later.push(...rows.slice(count));
      return;
    }
    const head = number === 0 ? 0 : CONTEXT;
    const tail = Math.max(head, rows.length - (number === all.length - 1 ? 0 : CONTEXT));
    nodes.push(...rows.slice(0, head).map(draw));
    nodes.push(...fold(rows.slice(head, tail), "matching line", draw, number === 0), ...rows.slice(tail).map(draw));
  });
  const rest = restOf(panel);
  const noun = later.some((row) => row.changed) ? "more line" : "matching line";
  return el(
    "div.output.diff",
    el("div.sides", sideNames(panel, implementations)),
    omittedStart(actual),
    nodes,
    fold(later, noun, draw),
    rest && omitted(rest),
  );
}

/** The values that differ in a JSON or YAML output, each under its path. */
function drawValues(panel, implementations) {
  function draw({ path, lines, marks, lookalikes }) {
    function side(kind, at) {
      if (lines[at] === null) return el(`div.cell.${kind}.absent`);
      const text = drawLine(opened({ lines: [lines[at]] }), 0, { marks: marks?.[at], everySpace: Boolean(marks) });
      return el(`div.cell.${kind}`, el("span.number"), el("span.line", text));
    }
    const fate = !marks && el("span.aside", lines[0] === null ? "added" : "removed");
    const sides = [side("expected", 0), side("actual", 1)];
    return el("div.row.changed", el("div.path", el("code", path), fate), sides, drawLookalikes(lookalikes));
  }
  return el(
    "div.output.diff.values",
    el("div.sides", sideNames(panel, implementations)),
    panel.values.slice(0, FIRST_VALUES).map(draw),
    fold(panel.values.slice(FIRST_VALUES), "more value", draw),
    panel.partial && omitted("more values differ than the results hold"),
  );
}

/** A text that is read from its start, such as a saved file, with the rest folded. */
function drawExcerpt({ title, actual }) {
  const pane = opened(actual);
  const draw = (index) => cell("actual", pane, index);
  const rows = range(0, pane.lines.length);
  const lines = [rows.slice(0, HEAD).map(draw), fold(rows.slice(HEAD), "more line", draw)];
  return el("div.panel.excerpt", el("h4", title), el("div.output", rows.length ? lines : omitted("empty")));
}

/** An output that has nothing to stand beside: its end, with the rest folded. */
function drawOutput(panel) {
  const pane = opened(panel.actual);
  const steps = stepsByLine(panel);
  const draw = (index) => cell("actual", pane, index, { typed: echoes(steps.get(index)) }, stepTag(steps.get(index)));
  const cut = Math.max(0, pane.lines.length - TAIL);
  return el(
    "div.output",
    omittedStart(pane),
    fold(range(0, cut), "earlier line", draw, true),
    range(cut, pane.lines.length).map(draw),
    !pane.ends && omitted("there is more than the results hold"),
  );
}
