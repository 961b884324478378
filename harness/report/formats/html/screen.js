// The frames of a screen case, drawn as the terminal showed them.

const COLOUR_NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const STYLE_LINE = /^style (\d+),(\d+)-(\d+) (.*)/;
const SIZE_LINE = /^size (\d+)x(\d+) cursor (?:(\d+),(\d+))?/;
// A golden can be edited, so the size that it states cannot be trusted.
const MAX_SIDE = 1000;

/** Frames start at their titles. An excerpt may also start or end within one. */
function framesOf(pane) {
  const frames = [];
  pane.lines.forEach((number, index) => {
    const line = DATA.lines[number].replace(/\n$/, "");
    const titled = line.startsWith("== ");
    if (titled || !index) frames.push({ title: titled ? line.slice(3) : "", start: index, rows: [], styles: [] });
    const frame = frames.at(-1);
    let found;
    if (line.startsWith("|")) frame.rows.push(line.slice(1));
    else if ((found = STYLE_LINE.exec(line))) frame.styles.push([...found.slice(1, 4).map(Number), found[4]]);
    else if ((found = SIZE_LINE.exec(line))) {
      [frame.columns, frame.height] = found.slice(1, 3).map((side) => Math.min(Number(side), MAX_SIDE));
      frame.cursor = found[3] ? found.slice(3).map(Number) : null;
      if (!frame.title) frame.rows.unshift(...range(frame.rows.length, frame.height).map(() => ""));
    }
  });
  return frames;
}

const frameAt = (frames, line) => Math.max(0, frames.findLastIndex((frame) => frame.start <= line));

function styleOf(words) {
  const style = {};
  for (const word of words.split(" ")) {
    const [, target, value] = /^(fg|bg|ul)=(#[0-9a-f]{6}|[a-z-]+|\d{1,3})$/.exec(word) ?? [];
    const named = COLOUR_NAMES.indexOf(value?.replace("bright-", ""));
    if (named >= 0) style[target] = named + 8 * value.startsWith("bright-");
    else if (target) style[target] = /^\d/.test(value) ? Number(value) : value;
    else if (/^[a-z-]+$/.test(word)) style[word] = true;
  }
  return style;
}

/** Rows of cells. The second column of a wide character has no text. */
function cellsOf(frame) {
  const grid = frame.rows.slice(0, MAX_SIDE).map((text) => {
    const row = [];
    let last;
    for (const character of text) {
      const width = WIDTHS.get(character) ?? 1;
      if (width === 0 && last) last.text += character;
      else row.push((last = { text: character, style: "" }), ...(width === 2 ? [{ text: "", style: "" }] : []));
    }
    while (row.length < frame.columns) row.push({ text: " ", style: "" });
    return row;
  });
  for (const [row, first, last, style] of frame.styles) {
    for (const one of grid[row - 1]?.slice(first - 1, last) ?? []) one.style = style;
  }
  const under = frame.cursor && grid[frame.cursor[0] - 1]?.[frame.cursor[1] - 1];
  if (under) under.cursor = true;
  return grid;
}

/** With `other`, the cells that are not as they are there are outlined. */
function drawFrame(frame, other) {
  if (!frame) return el("div.no-frame", "There is no screen at this step.");
  const theirs = other && cellsOf(other);
  const rows = cellsOf(frame).map((row, y) => {
    const node = el("div");
    let key, run;
    row.forEach(({ text, style, cursor }, x) => {
      if (!text) return;
      const their = theirs?.[y]?.[x];
      const differs = theirs && (their?.text !== text || their.style !== style || their.cursor !== cursor);
      const name = `${differs ? "mark" : "span"}${cursor ? ".cursor" : ""}`;
      if (key !== `${name} ${style}`) node.append((run = paint(el(name), styleOf(style))));
      key = `${name} ${style}`;
      for (const character of text) put(run, character);
    });
    return node;
  });
  const screen = el("div.screen", rows);
  screen.style.setProperty("--columns", frame.columns ?? 80);
  const cursor = frame.cursor ? `cursor at row ${frame.cursor[0]}, column ${frame.cursor[1]}` : "cursor hidden";
  const size = frame.columns ? `${frame.columns}×${frame.height}, ${cursor}` : "the results hold only part of it";
  return el("figure", screen, el("figcaption", [frameTitle(frame), size].filter(Boolean).join(" · ")));
}

const frameTitle = (frame) => [...frame.title].map((one) => ESCAPES.get(one) ?? one).join("");

/** The screens of a panel, as the scenes of a replay: one for each frame, opening on the one that matters. */
function screenScenes(panel, implementations) {
  const actual = framesOf(panel.actual);
  if (panel.kind !== "diff") {
    return { titles: actual.map(frameTitle), start: actual.length - 1, draw: (at) => drawFrame(actual[at]) };
  }
  const expected = framesOf(panel.expected);
  const longer = expected.length > actual.length ? expected : actual;
  return {
    titles: longer.map((frame, at) => frameTitle(actual[at] ?? frame)),
    start: Math.max(frameAt(actual, panel.first), frameAt(expected, panel.first)),
    draw(at) {
      const [old, now] = sideNames(panel, implementations);
      const sides = [
        el("div.expected", el("div.sides", old), drawFrame(expected[at], actual[at])),
        el("div.actual", el("div.sides", now), drawFrame(actual[at], expected[at])),
      ];
      return el("div.screens", sides);
    },
  };
}
