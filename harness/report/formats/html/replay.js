// A session played back step by step.

const SCROLLBACK = 300;
const PLAY_MILLISECONDS = 700;

/** The expected lines that have no actual one, by the actual line that they would stand before. */
function removedLines(edits) {
  const removed = new Map();
  for (const { bounds, rows } of edits) {
    let next = bounds[2];
    for (const [a, b] of rows) {
      if (b !== null) next = b + 1;
      else if (removed.has(next)) removed.get(next).push(a);
      else removed.set(next, [a]);
    }
  }
  return removed;
}

function drawRemoved(expected, indexes) {
  const line = (index) => el("div.cell.expected", el("span.number"), el("span.line", drawLine(expected, index)));
  return el(
    "div.gone.expected",
    el("p", `${counted(indexes.length, "expected line")} missing here`),
    indexes.slice(0, CONTEXT).map(line),
    fold(indexes.slice(CONTEXT), "more line", line),
  );
}

/** Calls back once, when the node first has a size and before it is painted. */
function onceLaidOut(node, callback) {
  const observer = new ResizeObserver(() => {
    if (!node.offsetWidth) return;
    observer.disconnect();
    callback();
  });
  observer.observe(node);
}

/** The box is a reversed column, which keeps it scrolled to its end, unless that would hide `change`. */
function scrollerOf(terminal, change) {
  const scroller = withProperties(el("div.scroller", terminal), { tabIndex: 0 });
  const top = (node) => node.getBoundingClientRect().top;
  const reveal = () => (scroller.scrollTop += Math.min(0, top(change) - top(scroller) - scroller.clientHeight / 4));
  if (change) onceLaidOut(scroller, reveal);
  return scroller;
}

/** Where each run of changed or missing lines starts: its scene `at`, and its `line`. A new scene starts a new run. */
function changesIn(changed, removed, steps) {
  const places = [...removed.keys()].map((line) => [line, -1]);
  for (const [line, marks = [[0, 1]]] of changed) {
    // A line on which a step was typed lies in two scenes. An empty mark belongs to the text before it.
    if (line !== null) places.push(...marks.map(([, end]) => [line, end - 1]));
  }
  const sceneOf = (line, column) =>
    steps.findLastIndex((step) => step.line < line || (step.line === line && step.column <= column)) + 1;
  return places
    .sort(([a, b], [c, d]) => a - c || b - d)
    .map(([line, column]) => ({ at: sceneOf(line, column), line }))
    .filter(({ at, line }, index, all) => at !== all[index - 1]?.at || line > all[index - 1].line + 1);
}

/** How many characters of a line come before a cut in the output. */
function lengthBefore(cut, line) {
  if (line === cut.line) return cut.column;
  return line < cut.line ? Infinity : 0;
}

/** Scene 0 is the screen before the first step. Each later one adds a step, and the program's answer to it. */
function sessionScenes(panel) {
  const pane = opened(panel.actual);
  const { steps, edits = [] } = panel;
  const onLine = stepsByLine(panel);
  const changed = new Map(edits.flatMap((edit) => edit.rows).map((row) => [row[1], row[3]]));
  const removed = removedLines(edits);
  const expected = removed.size && opened(panel.expected);
  const cuts = [{ line: 0, column: 0 }, ...steps, { line: pane.lines.length, column: 0 }];
  const titles = steps.map((step) => `after step ${step.number}: ${step.label}`);
  const changes = changesIn(changed, removed, steps);
  return {
    changes,
    titles: [steps[0].number === 1 ? "start" : `before step ${steps[0].number}`, ...titles],
    start: panel.kind === "diff" ? steps.findIndex((step) => step.number === panel.step) + 1 : steps.length,
    draw(at, change) {
      const [since, until] = [cuts[at], cuts[at + 1]];
      function drawRow(index) {
        const gone = removed.has(index) && drawRemoved(expected, removed.get(index));
        if (index >= pane.lines.length) return el("div", gone);
        const options = {
          marks: changed.get(index),
          typed: echoes(onLine.get(index)),
          from: lengthBefore(since, index),
          until: lengthBefore(until, index),
        };
        const cursor = at < steps.length && index === until.line && el("span.cursor", " ");
        return el("div", gone, cell(changed.has(index) ? "actual.differs" : "actual", pane, index, options, cursor));
      }
      const first = Math.max(0, Math.min(until.line - SCROLLBACK, (change ?? Infinity) - CONTEXT));
      const lines = range(first, until.line + 1);
      const rows = lines.slice(0, SCROLLBACK + 1).map(drawRow);
      const earlier = first ? omitted(counted(first, "earlier line")) : omittedStart(pane);
      const later = fold(lines.slice(SCROLLBACK + 1), "later line", drawRow);
      return scrollerOf(el("div.output.terminal", earlier, rows, later), rows[change - first]);
    },
  };
}

/** Redraws a player's stage. If its controls are scrolled out of view, the screen being read keeps its place. */
function keepingPlace(stage, redraw) {
  const tops = () => [...stage.querySelectorAll(".screen")].map((screen) => screen.getBoundingClientRect().top);
  const before = stage.isConnected && stage.getBoundingClientRect().top < 0 ? tops() : [];
  const read = before.findLastIndex((top) => top < innerHeight / 2);
  redraw();
  if (read >= 0) scrollBy(0, (tops()[read] ?? before[read]) - before[read]);
}

/** `state.at` is the scene on show. It outlives the player, which is drawn anew on coming back to its tab. */
function drawPlayer(scenes, state) {
  const last = scenes.titles.length - 1;
  const stage = el("div.stage");
  const title = el("output");
  const slider = withProperties(el("input"), { type: "range", min: 0, max: last, ariaLabel: "Step" });
  const play = button("play", "Play", () => (timer ? pause() : start()));
  const { changes = [] } = scenes;
  const onward = withProperties(button("onward", "", () => go(upcoming.at, upcoming)), { title: "Go to the next change" });
  let timer, upcoming;

  /** Shows a scene with one of its changes in view: the one given, or else its first. */
  function show(at, wanted) {
    state.at = slider.value = Math.max(0, Math.min(at, last));
    title.textContent = slider.ariaValueText = scenes.titles[state.at];
    const change = wanted ?? changes.find((one) => one.at === state.at);
    upcoming = (change ? changes[changes.indexOf(change) + 1] : changes.find((one) => one.at > state.at)) ?? changes[0];
    onward.textContent = change ? `Change ${changes.indexOf(change) + 1} of ${changes.length} ↓` : "Next change ↓";
    keepingPlace(stage, () => stage.replaceChildren(scenes.draw(state.at, change?.line)));
  }
  function pause() {
    timer = clearInterval(timer);
    play.textContent = "Play";
  }
  function start() {
    if (state.at === last) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      show(state.at + 1);
      if (state.at === last || !stage.checkVisibility()) pause();
    }, PLAY_MILLISECONDS);
  }
  function go(at, change) {
    pause();
    show(at, change);
  }

  slider.oninput = () => go(slider.valueAsNumber);
  show(state.at ?? scenes.start);
  const back = withProperties(button("back", "←", () => go(state.at - 1)), { ariaLabel: "Previous step" });
  const next = withProperties(button("next", "→", () => go(state.at + 1)), { ariaLabel: "Next step" });
  const controls = el("div.controls", back, next, play, slider, title, changes.length > 1 && onward, scenes.switches);
  return el("div.player", controls, stage);
}
