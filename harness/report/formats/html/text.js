// One line of a program's output: its colours, its invisible characters, what was typed, and what differs.

const ESCAPES = new Map(DATA.escapes);
const WIDTHS = new Map(DATA.widths);
const TOKEN = new RegExp(`${DATA.ansi}|[^]`, "gu");
const SGR = /^\x1b\[([0-9;:]*)m$/;
const SGRS = /\x1b\[([0-9;:]*)m/g;
const MAX_CHARACTERS = 400;
/** How many changes beyond those characters are shown as well, and how many characters on each side of one. */
const [MAX_FAR_CHANGES, AROUND_FAR_CHANGE] = [5, 40];

const view = { raw: false };

/** The text with each invisible character written as its code. */
const speltOut = (text) => [...text].map((one) => ESCAPES.get(one) ?? one).join("");

/** Adds a character. One that a fallback font may draw gets a box as wide as its columns, so that text lines up. */
function put(node, character) {
  const width = WIDTHS.get(character) ?? 1;
  if (width === 0 && node.lastChild instanceof Element) node.lastChild.append(character);
  else if (width === 0 || character < "\u0250") {
    if (node.lastChild instanceof Text) node.lastChild.appendData(character);
    else node.append(character);
  } else node.append(el(width === 2 ? "span.wide" : "span.narrow", character));
}

/** An excerpt with its lines looked up, and the style in force at the start of each. */
function opened(pane) {
  const lines = pane.lines.map((number) => DATA.lines[number]);
  let style = PLAIN;
  const styles = lines.map((line) => {
    const atStart = style;
    for (const [, parameters] of line.matchAll(SGRS)) style = restyled(style, parameters);
    return atStart;
  });
  return { ...pane, lines, styles };
}

/** The line's pieces, each with its place, its text, its style, and the classes that say what it is. */
function* pieces(line, style, { marks = [], typed = [], changed, everySpace, from = 0, until = Infinity }) {
  const touches = (spans, start, end) => spans.some(([a, b]) => a < end && start < b);
  let spaces = line.replace(/\r?\n$/, "").length;
  while (line[spaces - 1] === " ") spaces--;
  let end = 0;
  for (const { 0: token, index } of line.matchAll(TOKEN)) {
    const start = end;
    end += token[0] === "\x1b" ? [...token].length : 1;
    if (start >= until) return;
    const marked = touches(marks, start, end);
    const colour = !view.raw && SGR.exec(token);
    if (colour) style = restyled(style, colour[1]);
    // A change of colour is still spelt out where it is the difference.
    if ((colour || (token === "\n" && !view.raw)) && !marked) continue;
    const space = token === " " && (everySpace || (index >= spaces && (changed || view.raw)));
    const escaped = ESCAPES.has(token) || token[0] === "\x1b";
    const text = space ? "·" : speltOut(token);
    const is = { escape: escaped, space, typed: touches(typed, start, end), past: start < from };
    const kinds = Object.keys(is).filter((kind) => is[kind]);
    yield { start, text, marked, kinds: kinds.join("."), style: escaped || view.raw ? PLAIN : style };
  }
}

/** Which of a long line's pieces to show, as ranges: many around its first change, and a few around later ones. */
function windows(all, marks) {
  if (all.length <= MAX_CHARACTERS) return [[0, all.length]];
  let at = 0;
  const [first = 0, ...later] = marks.map(([place]) => {
    while (at < all.length && all[at].start < place) at++;
    return at;
  });
  const start = Math.max(0, first - MAX_CHARACTERS / 2);
  const shown = [[start, start + MAX_CHARACTERS]];
  for (const place of later) {
    const [, end] = shown.at(-1);
    if (place >= end && shown.length <= MAX_FAR_CHANGES) {
      shown.push([Math.max(end, place - AROUND_FAR_CHANGE), place + AROUND_FAR_CHANGE]);
    }
  }
  return shown;
}

/** Neighbours that look the same share an element. */
function drawPieces(some) {
  const runs = [];
  some.forEach((piece, at) => {
    if (!at || ["marked", "kinds", "style"].some((key) => piece[key] !== some[at - 1][key])) {
      const run = el([piece.marked ? "mark" : "span", piece.kinds].filter(Boolean).join("."));
      runs.push(piece.marked ? run : paint(run, piece.style));
    }
    for (const character of piece.text) put(runs.at(-1), character);
  });
  return runs;
}

/** `redraw` on the node replaces it, with any options changed. */
function drawLine(pane, index, options = {}) {
  const line = pane.lines[index];
  const all = [...pieces(line, pane.styles[index], options)];
  const node = el("span.text");
  node.redraw = (changes) => node.replaceWith(drawLine(pane, index, { ...options, ...changes }));
  function unfold(hidden) {
    if (!hidden.length) return "";
    const differs = hidden.some((piece) => piece.marked);
    const label = `… ${counted(hidden.length, "character")}${differs ? ", with changes" : ""}`;
    return button(differs ? "inline.hides-change" : "inline", label, () => node.redraw({ whole: true }));
  }
  let drawn = 0;
  for (const [start, end] of options.whole ? [[0, all.length]] : windows(all, options.marks ?? [])) {
    node.append(unfold(all.slice(drawn, start)));
    for (const run of drawPieces(all.slice(start, end))) node.append(run);
    drawn = end;
  }
  node.append(unfold(all.slice(drawn)));
  if (options.changed && pane.ends && !line.endsWith("\n")) node.append(el("span.aside", "no newline at the end"));
  return node;
}
