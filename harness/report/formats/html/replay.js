// A session played back step by step.

const SCROLLBACK = 300;
const PLAY_MILLISECONDS = 700;

/** Scene 0 is the screen before the first step. Each later one adds a step, and the program's answer to it. */
function sessionScenes(panel) {
  const pane = opened(panel.actual);
  const { steps } = panel;
  const onLine = stepsByLine(panel);
  const changed = new Map((panel.edits ?? []).flatMap((edit) => edit.rows).map((row) => [row[1], row[3]]));
  const cuts = [{ line: 0, column: 0 }, ...steps, { line: pane.lines.length, column: 0 }];
  const titles = steps.map((step) => `after step ${step.number}: ${step.label}`);
  return {
    titles: [steps[0].number === 1 ? "start" : `before step ${steps[0].number}`, ...titles],
    start: panel.kind === "diff" ? steps.findIndex((step) => step.number === panel.step) + 1 : steps.length,
    draw(at) {
      const [since, until] = [cuts[at], cuts[at + 1]];
      const last = Math.min(until.line, pane.lines.length - 1);
      const first = Math.max(0, last - SCROLLBACK);
      const rows = range(first, last + 1).map((index) => {
        const options = {
          marks: changed.get(index),
          typed: echoes(onLine.get(index)),
          from: index < since.line ? Infinity : index === since.line ? since.column : 0,
          until: index === until.line ? until.column : Infinity,
        };
        return cell(changed.has(index) ? "actual.differs" : "actual", pane, index, options);
      });
      if (at < steps.length && until.line === last) rows.at(-1).querySelector(".line").append(el("span.cursor", " "));
      const earlier = first ? omitted(counted(first, "earlier line")) : omittedStart(pane);
      const terminal = el("div.output.terminal", earlier, rows);
      // The outer box is a reversed column, which keeps it scrolled to its end.
      return withProperties(el("div.scroller", terminal), { tabIndex: 0 });
    },
  };
}

/** `state.at` is the scene on show. It outlives the player, which is drawn anew on coming back to its tab. */
function drawPlayer(scenes, state) {
  const last = scenes.titles.length - 1;
  const stage = el("div.stage");
  const title = el("output");
  const slider = withProperties(el("input"), { type: "range", min: 0, max: last, ariaLabel: "Step" });
  const play = button("play", "Play", () => (timer ? pause() : start()));
  let timer;

  function show(at) {
    state.at = slider.value = Math.max(0, Math.min(at, last));
    title.textContent = slider.ariaValueText = scenes.titles[state.at];
    stage.replaceChildren(scenes.draw(state.at));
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
  function go(at) {
    pause();
    show(at);
  }

  slider.oninput = () => go(slider.valueAsNumber);
  show(state.at ?? scenes.start);
  const back = withProperties(button("back", "←", () => go(state.at - 1)), { ariaLabel: "Previous step" });
  const next = withProperties(button("next", "→", () => go(state.at + 1)), { ariaLabel: "Next step" });
  return el("div.player", el("div.controls", back, next, play, slider, title), stage);
}
