// The keyboard.

function onSearchKey(event) {
  if (event.key === "Escape" && !event.target.value) event.target.blur();
  if (event.key !== "Enter") return;
  // Otherwise the key would go on to the heading that now has the focus, and close its card.
  event.preventDefault();
  visit(bestFound(listing.found, event.target.value));
}

/** Presses the first of these buttons that the panel last used has, or else its card, or else the first card. */
function press(...selectors) {
  const card = current.card ?? cards()[0];
  if (!card?.isConnected) return;
  card.reveal();
  const scopes = current.panel?.isConnected ? [current.panel, card] : [card];
  const node = scopes.flatMap((scope) => selectors.map((selector) => scope.querySelector(selector))).find(Boolean);
  // A player's buttons stand above screens that may be taller than the window.
  const player = node?.closest(".player");
  node?.focus({ preventScroll: Boolean(player && shareInView(player)) });
  node?.click();
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.matches("select")) return;
  if (target === byId("search")) return onSearchKey(event);
  const playing = current.card?.open && current.card.querySelector(".player") && !target.matches("input");
  const action = {
    "/": () => byId("search").select(),
    "?": () => byId("help").click(),
    j: () => visitNeighbour(1),
    k: () => visitNeighbour(-1),
    p: () => press('.tab[aria-pressed="true"] + .tab', ".tab"),
    r: switchRaw,
    t: switchTheme,
    ...(playing && { ArrowLeft: () => press(".back"), ArrowRight: () => press(".next") }),
  }[key];
  if (action) {
    event.preventDefault();
    action();
  }
}

document.addEventListener("keydown", onKey);
