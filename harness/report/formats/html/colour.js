// The styles that escape sequences set, and colours that stay readable on the page.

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
