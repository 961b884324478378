// One line of a program's output: its colours, its invisible characters, what was typed, and what differs.

const ESCAPES = new Map(DATA.escapes);
const WIDTHS = new Map(DATA.widths);
const TOKEN = new RegExp(`${DATA.ansi}|[^]`, "gu");
const SGR = /^\x1b\[([0-9;:]*)m$/;
const SGRS = /\x1b\[([0-9;:]*)m/g;
const MAX_CHARACTERS = 400;
/** How many changes beyond those characters are shown as well, and how many characters on each side of one. */
const [MAX_FAR_CHANGES, AROUND_FAR_CHANGE] = [5, 40];

const ATTRIBUTES = {
  1: "bold", 2: "faint", 3: "italic", 4: "underline", 5: "blink", 7: "inverse", 8: "invisible",
  9: "strikethrough", 21: "double-underline", 53: "overline",
};
const UNDERLINES = ["underline", "double-underline", "curly-underline", "dotted-underline", "dashed-underline"];
const RESETS = {
  22: ["bold", "faint"], 23: ["italic"], 24: UNDERLINES, 25: ["blink"], 27: ["inverse"], 28: ["invisible"],
  29: ["strikethrough"], 39: ["fg"], 49: ["bg"], 55: ["overline"], 59: ["ul"],
};
const TARGETS = { 38: "fg", 48: "bg", 58: "ul" };
const PALETTE = [
  "#0c0e12", "#f2635a", "#4cc268", "#dcb13f", "#4f8fec", "#c084f0", "#3fc3cd", "#c9ced6",
  "#7a828e", "#ff9189", "#7be394", "#f5d46b", "#86b8ff", "#dcb2ff", "#7ce3ea", "#ffffff",
];
/** The red, blue and magenta that read well as text are too pale to stand behind it. */
const BACKGROUNDS = { 1: "#b3312c", 4: "#2050b8", 5: "#8140b5" };
/** A terminal's own colours, and in each theme the background that gives text the least contrast, as in page.css. */
const TERMINAL = { ink: "#dfe4ea", ground: "#0c0e12" };
const GROUNDS = { light: "#fdecec", dark: "#15291d" };
const MIN_CONTRAST = 4.5;
const PLAIN = Object.freeze({});

const view = { raw: false };

/** The style after a Select Graphic Rendition sequence. A colour is a palette's index, or "#rrggbb". */
function restyled(style, parameters) {
  let next = { ...style };
  const queue = parameters.split(";");
  while (queue.length) {
    const [code, ...parts] = queue.shift().split(":").map(Number);
    if (code === 0) next = {};
    else if (code in TARGETS) next[TARGETS[code]] = extendedColour(parts, queue);
    else if (code === 4 && parts.length) {
      UNDERLINES.forEach((name, index) => (next[name] = index + 1 === parts[0]));
    } else if (code in ATTRIBUTES) next[ATTRIBUTES[code]] = true;
    else if (code in RESETS) RESETS[code].forEach((name) => delete next[name]);
    else if (code % 10 < 8) {
      const [target, base] = { 3: ["fg", 0], 4: ["bg", 0], 9: ["fg", 8], 10: ["bg", 8] }[Math.floor(code / 10)] ?? [];
      if (target) next[target] = base + (code % 10);
    }
  }
  return next;
}

/** Its arguments follow after colons, in `parts`, or else after semicolons, in `queue`. */
function extendedColour(parts, queue) {
  const [kind, ...values] = parts.length ? parts : queue.splice(0, queue[0] === "5" ? 2 : 4).map(Number);
  if (kind === 5) return values[0] < 256 ? values[0] : undefined;
  return kind === 2 && values.length >= 3 ? hex(values.slice(-3)) : undefined;
}

const hex = (values) => `#${values.map((value) => Math.min(value, 255).toString(16).padStart(2, "0")).join("")}`;

function cssColour(colour) {
  if (typeof colour !== "number") return colour?.startsWith("#") ? colour : undefined;
  if (colour < 16) return PALETTE[colour];
  if (colour >= 232) return hex(Array(3).fill(8 + 10 * (colour - 232)));
  return hex([36, 6, 1].map((unit) => Math.floor((colour - 16) / unit) % 6).map((level) => level && 55 + 40 * level));
}

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

function mixed(colour, other, share) {
  const theirs = channels(other);
  return hex(channels(colour).map((value, at) => Math.round(value + (theirs[at] - value) * share)));
}

/** The contrast ratio of WCAG 2, from 1 to 21. */
function contrast(...colours) {
  const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b;
  const lights = colours.map((one) => luminance(channels(one).map(linear)));
  return (Math.max(...lights) + 0.05) / (Math.min(...lights) + 0.05);
}

/** The colour, made only as much lighter or darker as it must be to be read on `ground`. */
function readable(colour, ground) {
  const far = contrast("#ffffff", ground) > contrast("#000000", ground) ? "#ffffff" : "#000000";
  let shown = colour;
  for (let tenths = 1; tenths <= 10 && contrast(shown, ground) < MIN_CONTRAST; tenths++) {
    shown = mixed(colour, far, tenths / 10);
  }
  return shown;
}

/** `exact` keeps colours that are hard to tell apart, for what is a picture and not text. */
function paint(node, style, exact = false) {
  const { fg, bg, ul, ...attributes } = style;
  node.classList.add(...Object.keys(attributes).filter((name) => attributes[name]).map((name) => `s-${name}`));
  function inkOn(ground, colour) {
    const ink = style.faint ? mixed(colour, ground, 0.35) : colour;
    return exact ? ink : readable(ink, ground);
  }
  const colour = cssColour(fg);
  if (style.inverse || bg !== undefined) {
    const pair = [colour ?? TERMINAL.ink, BACKGROUNDS[bg] ?? cssColour(bg) ?? TERMINAL.ground];
    const [ink, ground] = style.inverse ? pair.reverse() : pair;
    withProperties(node.style, { color: inkOn(ground, ink), backgroundColor: ground });
  } else if (colour) {
    node.style.color = `light-dark(${inkOn(GROUNDS.light, colour)}, ${inkOn(GROUNDS.dark, colour)})`;
  }
  if (ul !== undefined) node.style.textDecorationColor = cssColour(ul);
  return node;
}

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
    const text = space ? "·" : escaped ? [...token].map((one) => ESCAPES.get(one) ?? one).join("") : token;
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
