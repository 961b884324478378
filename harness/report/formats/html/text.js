// One line of a program's output: its colours, its invisible characters, what was typed, and what differs.

const ESCAPES = new Map(DATA.escapes);
const WIDTHS = new Map(DATA.widths);
const TOKEN = new RegExp(`${DATA.ansi}|[^]`, "gu");
const SGR = /^\x1b\[([0-9;:]*)m$/;
const SGRS = /\x1b\[([0-9;:]*)m/g;
const MAX_CHARACTERS = 400;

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
  if (typeof colour !== "number") return colour;
  if (colour < 16) return PALETTE[colour];
  if (colour >= 232) return hex(Array(3).fill(8 + 10 * (colour - 232)));
  return hex([36, 6, 1].map((unit) => Math.floor((colour - 16) / unit) % 6).map((level) => level && 55 + 40 * level));
}

function paint(node, style) {
  const { fg, bg, ul, ...attributes } = style;
  node.classList.add(...Object.keys(attributes).filter((name) => attributes[name]).map((name) => `s-${name}`));
  // A program chooses colours for a dark terminal. Text with a background keeps them; other text is
  // darkened on a light page, so that it can be read.
  if (style.inverse || bg !== undefined) {
    const pair = [cssColour(fg) ?? "var(--terminal-ink)", BACKGROUNDS[bg] ?? cssColour(bg) ?? "var(--terminal)"];
    [node.style.color, node.style.backgroundColor] = style.inverse ? pair.reverse() : pair;
  } else if (fg !== undefined) {
    node.style.color = `light-dark(color-mix(in oklab, ${cssColour(fg)} 70%, black), ${cssColour(fg)})`;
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
function* pieces(line, style, { marks = [], typed = [], changed = false, from = 0, until = Infinity }) {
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
    const space = token === " " && index >= spaces && (changed || view.raw);
    const escaped = ESCAPES.has(token) || token[0] === "\x1b";
    const text = space ? "·" : escaped ? [...token].map((one) => ESCAPES.get(one) ?? one).join("") : token;
    const is = { escape: escaped, space, typed: touches(typed, start, end), past: start < from };
    const kinds = Object.keys(is).filter((kind) => is[kind]);
    yield { text, marked, kinds: kinds.join("."), style: escaped || view.raw ? PLAIN : style };
  }
}

/** `redraw` on the node replaces it, with any options changed. */
function drawLine(pane, index, options = {}) {
  const line = pane.lines[index];
  const all = [...pieces(line, pane.styles[index], options)];
  const start = options.whole ? 0 : Math.max(0, all.findIndex((piece) => piece.marked) - MAX_CHARACTERS / 2);
  const end = options.whole ? all.length : start + MAX_CHARACTERS;
  const node = el("span.text");
  node.redraw = (changes) => node.replaceWith(drawLine(pane, index, { ...options, ...changes }));
  const unfold = (count) =>
    count > 0 ? button("inline", `… ${counted(count, "character")}`, () => node.redraw({ whole: true })) : "";
  node.append(unfold(start));
  let last, run;
  for (const piece of all.slice(start, end)) {
    if (!last || ["marked", "kinds", "style"].some((key) => piece[key] !== last[key])) {
      run = el([piece.marked ? "mark" : "span", piece.kinds].filter(Boolean).join("."));
      node.append(piece.marked ? run : paint(run, piece.style));
    }
    for (const character of piece.text) put(run, character);
    last = piece;
  }
  node.append(unfold(all.length - end));
  if (options.changed && pane.ends && !line.endsWith("\n")) node.append(el("span.aside", "no newline at the end"));
  return node;
}
