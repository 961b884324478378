// The frames of a screen case, drawn as the terminal showed them. They come as records, from `read_frames`.

const COLOUR_NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const MAX_SCROLLED = 6;
const MAX_REMARKS = 10;
// A cell has no room to spell these out. Only a damaged golden holds them, and its text shows them.
const UNDRAWABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu;
const BLOCKS = /[\u2580-\u259f]/;

function styleOf(words) {
  const style = {};
  for (const word of words.split(" ")) {
    const [, target, value] = /^(fg|bg|ul)=(#[0-9a-f]{6}|[a-z-]+|\d{1,3})$/.exec(word) ?? [];
    const named = COLOUR_NAMES.indexOf(value?.replace("bright-", ""));
    if (named >= 0) style[target] = value.startsWith("bright-") ? named + COLOUR_NAMES.length : named;
    else if (target) style[target] = /^\d/.test(value) ? Number(value) : value;
    else if (/^[a-z-]+$/.test(word)) style[word] = true;
  }
  return style;
}

/** Rows of cells. The second column of a wide character has no text. */
function cellsOf({ rows, styles, size, cursor, hasTop }) {
  const [columns, height] = size ?? [0, 0];
  const grid = range(0, Math.max(rows.length, hasTop ? height : 0)).map((y) => {
    const row = [];
    let last;
    for (const character of DATA.lines[rows[y]] ?? "") {
      const width = WIDTHS.get(character) ?? 1;
      if (width === 0 && last) last.text += character;
      else row.push((last = { text: character, style: "" }), ...(width === 2 ? [{ text: "", style: "" }] : []));
    }
    while (row.length < columns) row.push({ text: " ", style: "" });
    return row;
  });
  for (const [top, bottom, left, right, style] of styles) {
    for (const row of grid.slice(top - 1, bottom)) for (const one of row.slice(left - 1, right)) one.style = style;
  }
  const under = hasTop && Array.isArray(cursor) && grid[cursor[0] - 1]?.[cursor[1] - 1];
  if (under) under.cursor = true;
  return grid;
}

/** The cells that are not as they are in `other` are outlined. What the results lack is not known to differ. */
function drawRows(frame, other) {
  const theirs = other && cellsOf(other);
  const whole = frame.hasEnd && other?.hasEnd;
  return cellsOf(frame).map((row, y) => {
    const node = el("div");
    const known = other && (other.hasEnd || y < theirs.length);
    let key, run;
    row.forEach(({ text, style, cursor }, x) => {
      if (!text) return;
      const their = theirs?.[y]?.[x] ?? (whole && other.size && frame.size ? {} : { text: " ", style: "" });
      const differs = known && (their.text !== text || (whole && (their.style !== style || their.cursor !== cursor)));
      const name = `${differs ? "mark" : "span"}${cursor ? ".cursor" : ""}`;
      const isPicture = BLOCKS.test(text);
      const look = `${name} ${style} ${isPicture}`;
      if (key !== look) node.append((run = paint(el(name), styleOf(style), isPicture)));
      key = look;
      for (const character of text.replace(UNDRAWABLE, "\ufffd")) put(run, character);
    });
    return node;
  });
}

/** A few of the lines that scrolled off: those around the first that differs, or else the last. */
function drawScrolled({ scrolled, hasEnd }, other) {
  const theirs = other?.scrolled ?? scrolled;
  const differs = (at) => scrolled[at] !== theirs[at] && (at < theirs.length || other.hasEnd);
  const first = range(0, Math.max(scrolled.length, hasEnd ? theirs.length : 0)).find(differs) ?? Infinity;
  const start = Math.max(0, Math.min(first - 1, scrolled.length - MAX_SCROLLED));
  const shown = range(start, Math.min(scrolled.length, start + MAX_SCROLLED));
  const part = shown.length < scrolled.length ? `; these are ${grouped(start + 1)}–${grouped(shown.at(-1) + 1)}` : "";
  return el(
    "div.scrolled",
    el("p", `${counted(scrolled.length, "line")} scrolled off${part}`),
    shown.map((at) => el("div", el(differs(at) ? "mark" : "span", speltOut(DATA.lines[scrolled[at]]) || " "))),
  );
}

/** What a frame holds besides its cells, each as a phrase or as nothing. */
function factsOf({ name, size, cursor, title, bells, stray }) {
  return [
    name,
    size?.join("×"),
    Array.isArray(cursor) ? `cursor at row ${cursor[0]}, column ${cursor[1]}` : cursor && `cursor ${cursor}`,
    title && `window title “${title}”`,
    bells && (bells === 1 ? "bell" : `bell ${counted(bells, "time")}`),
    stray.length && `unreadable line “${stray[0]}”`,
  ];
}

/** What the cells do not show, such as a link's target. Those that `other` lacks come first, and are marked. */
function drawRemarks({ remarks }, other) {
  const theirs = new Set(other && !other.cut ? other.remarks : remarks);
  const own = remarks.filter((one) => !theirs.has(one)).map((one) => el("mark", one));
  const all = [...own, ...remarks.filter((one) => theirs.has(one))];
  const more = all.length > MAX_REMARKS ? [`and ${grouped(all.length - MAX_REMARKS)} more`] : [];
  return [...all.slice(0, MAX_REMARKS), ...more].map((one) => el("div", one));
}

function drawFrame(frame, other) {
  const screen = el("div.screen", drawRows(frame, other));
  screen.style.setProperty("--columns", frame.size?.[0] ?? 80);
  const theirs = factsOf(other && !other.cut ? other : frame);
  const marked = (fact, at) => (fact === theirs[at] ? fact : el("mark", fact));
  const facts = factsOf(frame).flatMap((fact, at) => (fact ? [" · ", marked(fact, at)] : []));
  return el(
    "figure",
    frame.cut && el("p.cut", `This is not the whole frame: ${frame.cut}.`),
    (frame.scrolled.length || other?.scrolled.length) && drawScrolled(frame, other),
    screen,
    el("figcaption", facts.slice(1), drawRemarks(frame, other)),
  );
}

/** Screens that are too wide for their place scroll together, and start where they first differ. */
function sideBySide(sides, columns) {
  const node = el("div.screens", sides);
  node.style.setProperty("--columns", columns);
  const screens = [...node.querySelectorAll(".screen")];
  for (const screen of screens) {
    screen.onscroll = () => {
      // A screen that has only followed the other as far as it can must not pull it back.
      if (screen.scrollLeft === screen.followedTo) return;
      screen.followedTo = undefined;
      for (const other of screens.filter((one) => one !== screen)) {
        other.scrollLeft = screen.scrollLeft;
        other.followedTo = other.scrollLeft;
      }
    };
  }
  onceLaidOut(node, () => screens.forEach(scrollToFirstMark));
  return node;
}

function scrollToFirstMark(screen) {
  const [mark, box] = [screen.querySelector("mark"), screen].map((node) => node?.getBoundingClientRect());
  if (mark?.right > box.right) screen.scrollLeft = mark.left - box.left - Math.max(16, (box.width - mark.width) / 2);
}

/** The style sheet reads its state. */
function outlineSwitch() {
  const node = button("outlines", "Outlines", () => (node.ariaPressed = node.ariaPressed !== "true"));
  return withProperties(node, { ariaPressed: true, title: "Outline the cells that differ" });
}

/** The screens of a panel, as the scenes of a replay: one for each frame, opening on the one that matters. */
function screenScenes(panel, implementations) {
  const { pictures, first, changes } = panel.frames;
  const steps = new Map(panel.steps.map(({ line, number }) => [panel.actual.number + line, number]));
  const pairs = panel.frames.pairs.map(([old, now]) => {
    const step = steps.has(now?.line) ? `step ${steps.get(now.line)}: ` : "";
    return [old, now].map((frame) => frame && { ...frame, name: step + frame.title, ...pictures[frame.picture] });
  });
  const lacking = (at) => [
    at === 0 && !panel.actual.starts && el("p.cut", "The results lack what came before this."),
    at === pairs.length - 1 && !panel.actual.ends && el("p.cut", "The results lack what came after this."),
  ];
  const titles = pairs.map(([old, now]) => (now ?? old).name);
  if (panel.kind !== "diff") {
    return { titles, start: pairs.length - 1, draw: (at) => el("div", drawFrame(pairs[at][1]), lacking(at)) };
  }
  function drawSide(kind, name, side, at) {
    const [frame, other] = [pairs[at][side], pairs[at][1 - side]];
    const beyond = !frame && !panel[kind].ends && at > pairs.findLastIndex((pair) => pair[side]);
    const absent = beyond ? "The results do not hold this screen." : "There is no screen at this step.";
    return el(`div.${kind}`, el("div.sides", name), frame ? drawFrame(frame, other) : el("div.no-frame", absent));
  }
  return {
    titles,
    start: first,
    switches: outlineSwitch(),
    draw(at) {
      const [old, now] = sideNames(panel, implementations);
      const said = at === first && changes.length && el("ul.frame-changes", changes.map((change) => el("li", change)));
      const sides = [drawSide("expected", old, 0, at), drawSide("actual", now, 1, at)];
      const columns = Math.max(...pairs[at].map((frame) => frame?.size?.[0] ?? 0)) || 80;
      return el("div", said, sideBySide(sides, columns), lacking(at));
    },
  };
}
