// What an open card shows of a failure: its problems, its panels and its commands.

const SIGNS = { passed: "✓", failed: "✕", differs: "≈", disputed: "?", skipped: "–", removed: "∅" };

const sign = (status) =>
  withProperties(el(`span.sign.${status}`, SIGNS[status]), { role: "img", ariaLabel: status, title: status });
const changeBadges = (one) => (one.changes ?? []).map((label) => el(`span.badge.${label.replace(" ", "-")}`, label));

/** The ways to look at a panel, by the names on their tabs. */
function viewsOf(panel, implementations, state) {
  if (panel.kind === "paths") return { Paths: () => el("ul.paths", panel.paths.map((path) => el("li", `at ${path}`))) };
  const lines = () => (panel.kind === "diff" ? drawDiff(panel, implementations) : drawOutput(panel));
  if (panel.values?.length) return { Values: () => drawValues(panel, implementations), Text: lines };
  if (panel.frames) {
    const scenes = screenScenes(panel, implementations);
    return scenes.titles.length ? { Screens: () => drawPlayer(scenes, state), Text: lines } : { Text: lines };
  }
  const views = { [panel.kind === "diff" ? "Difference" : "Output"]: lines };
  return panel.steps.length ? { ...views, Replay: () => drawPlayer(sessionScenes(panel), state) } : views;
}

function drawPanel(panel, implementations) {
  const views = viewsOf(panel, implementations, {});
  const body = el(panel.golden === false ? "div.view.between-runs" : "div.view");
  const tabs = Object.keys(views).map((name) => button("tab", name, () => show(name)));
  function show(name) {
    for (const tab of tabs) tab.ariaPressed = tab.textContent === name;
    body.replaceChildren(views[name]());
  }
  show(tabs[0].textContent);
  const head = el("div.panel-head", el("h4", panel.title), tabs.length > 1 && el("span.tabs", tabs));
  return el("div.panel", head, body, panel.hint && el("p.note", el("b", "hint: "), panel.hint));
}

function drawCommand([label, command]) {
  const code = el("code", command);
  const copy = button("copy", "Copy", async () => {
    // The clipboard is closed to a page on plain HTTP, where the selection still serves.
    getSelection().selectAllChildren(code);
    copy.textContent = await Promise.resolve()
      .then(() => navigator.clipboard.writeText(command))
      .then(() => "Copied", () => "Selected");
  });
  copy.onblur = () => (copy.textContent = "Copy");
  return el("div.command", el("span", label), code, copy);
}

function drawFailure(one) {
  const { parts, agreement, conflicts, refusal, commands } = one.failure;
  const runs = one.runs ?? [];
  const problem = ([reason, text]) => el("p.problem", el("b", `${reason}: `), text);
  return [
    agreement && el("p.agreement", agreement),
    ...parts.map(({ names, problems, contrast, panels, notes }) =>
      el(
        "div.part",
        (parts.length > 1 || one.ports) && el("h3", `under ${names.join(", ")}`),
        problems.map(problem),
        contrast && el("p.note", contrast),
        panels.map((panel) => drawPanel(panel, runs.length > 1 ? names.join(", ") : "")),
        notes.map((note) => el("p.note", el("b", "note: "), note)),
      ),
    ),
    ...conflicts.map((panel) => el("div.part", el("h3", "between the runs"), drawPanel(panel, ""))),
    refusal && problem(["not updated", refusal]),
    el("div.commands", Object.entries(commands).map(drawCommand)),
  ];
}
