// The page's data, and the making of elements. Text only ever becomes text nodes: nothing is parsed as HTML.

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);

/** `name` is a tag and its classes, as in "span.typed". Children that are false, null or empty are left out. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

const withProperties = Object.assign;
const button = (name, label, onclick) => withProperties(el(`button.${name}`, label), { onclick });
const grouped = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const range = (start, end) => Array.from({ length: Math.max(0, end - start) }, (_, index) => start + index);

/** From 0 to 1: how much of a node is in the window, or how much of the window a taller node fills. */
function shareInView(node) {
  const { top, bottom, height } = node.getBoundingClientRect();
  return height && Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0)) / Math.min(height, innerHeight);
}

/** Draws a long list a page at a time, with a button for the next page after `end`. */
function paged(items, size, draw, parent, end = parent) {
  let shown = 0;
  const more = button("more", "", () => page()?.querySelector("summary, button")?.focus());
  function page() {
    const nodes = items.slice(shown, shown + size).map(draw);
    shown += nodes.length;
    parent.append(...nodes);
    more.textContent = `Show more (${grouped(items.length - shown)} left)`;
    if (shown < items.length) end.append(more);
    else more.remove();
    return nodes[0];
  }
  page();
  return page;
}
