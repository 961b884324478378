// The search, the filters and the open case, kept after the "#" of the address, where a file can have them too.

const addressOf = (fields) => `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
const readAddress = () => new URLSearchParams(location.hash.slice(1));

/** Adds nothing to the history, so that Back leaves the page and does not undo a search letter by letter. */
function writeAddress(fields) {
  const address = addressOf(fields);
  if (address !== (location.hash || "#")) history.replaceState(null, "", address);
}
