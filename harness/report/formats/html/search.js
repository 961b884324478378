// Which cases a search and the filters find.

const EQUALITY = { true: "equal", false: "differ" };
/** For each filter, by its name in the address, the values that a case has. */
const FILTERS = {
  status: (one) => [one.status],
  change: (one) => one.changes ?? [],
  implementation: (one) => (one.runs ?? []).map(([name]) => name),
  equality: (one) => ("equal" in one ? [EQUALITY[one.equal]] : []),
  reason: (one) => one.failure?.reasons ?? [],
  language: (one) => (one.lang ? [one.lang] : []),
  tag: (one) => one.tags ?? [],
};
/** The fields that hold numbers of DATA.lines, and those that hold nothing to read. */
const LINE_FIELDS = new Set(["lines", "rows", "scrolled"]);
const SILENT_FIELDS = new Set(["kind", "lack", "time"]);
const UNUSUAL = /[^\n -~]/gu;
const MAX_UNREAD_NAMED = 3;

const searchTexts = new Map();

/** A line as the page shows it: without its colours, and with them spelt out. */
function asShown(line) {
  if (line.search(UNUSUAL) < 0) return line;
  const spelt = (text) => text.replace(UNUSUAL, speltOut);
  return line.includes("\x1b") ? `${spelt(line.replace(SGRS, ""))}\n${spelt(line)}` : spelt(line);
}

/** All the text in a case's data, so that whatever its card shows is found, folded or not. */
function searchText(one) {
  const texts = one.seed ? [`seed ${one.seed} lang`] : [];
  const lines = new Set();
  function gather(value, field) {
    if (typeof value === "string") texts.push(value);
    else if (typeof value === "number") LINE_FIELDS.has(field) && lines.add(value);
    else if (Array.isArray(value)) for (const item of value) gather(item, field);
    // The rows of an edit are places in an excerpt, and not numbers of lines.
    else if (value && field === "edits") gather(value.rows, field);
    else for (const key in value) if (!SILENT_FIELDS.has(key)) gather(value[key], key);
  }
  gather(one);
  for (const number of lines) texts.push(asShown(DATA.lines[number]));
  const group = GROUPS.get(one.failure?.group);
  if (group?.length > 1) texts.push(sameChange(group));
  texts.push(...(one.ports ?? []).map(({ lack }) => DATA.lacks[lack]), ...Object.keys(one.failure?.commands ?? {}));
  return texts.join("\n").toLowerCase();
}

/** Whether some data holds an excerpt that is not the whole of its output, or says that it lacks one. */
function isPartial(data) {
  if (!data || typeof data !== "object") return false;
  return "ends" in data ? !(data.starts && data.ends) : Boolean(data.lack) || Object.values(data).some(isPartial);
}

/** How a case ended under one implementation, if one is given, or else as a whole. */
function statusUnder(one, implementation) {
  const status = implementation ? new Map(one.runs).get(implementation) : one.status;
  return { differs: "passed", disputed: "failed" }[status] ?? status;
}

const wordsOf = (search = "") => search.toLowerCase().split(/\s+/).filter(Boolean);

function casesFound({ search, status, ...filters }) {
  const words = wordsOf(search);
  const chosen = Object.entries(filters).filter(([, value]) => value);
  return DATA.cases.filter((one) => {
    if (!chosen.every(([name, value]) => FILTERS[name](one).includes(value))) return false;
    if (status && statusUnder(one, filters.implementation) !== status) return false;
    if (words.length && !searchTexts.has(one)) searchTexts.set(one, searchText(one));
    return words.every((word) => searchTexts.get(one).includes(word));
  });
}

/** The cases that the filters leave and the search did not find, though it could not read all of their output. */
function casesUnread(query) {
  if (!wordsOf(query.search).length) return [];
  const found = new Set(casesFound(query));
  return casesFound({ ...query, search: "" }).filter((one) => !found.has(one) && (one.partial ??= isPartial(one)));
}

function drawUnread(unread) {
  const names = unread.slice(0, MAX_UNREAD_NAMED).map((one) => one.id);
  if (unread.length > names.length) names.push(`and ${grouped(unread.length - names.length)} more`);
  const why = `, since some output was left out of this page: ${names.join(", ")}. Search the goldens for the rest.`;
  return [el("b", `${counted(unread.length, "case")} may match too`), why];
}

/** The case that a search is most likely after: one that it names, rather than one that only prints its words. */
function bestFound(found, search) {
  const words = wordsOf(search);
  if (!words.length) return found[0];
  const named = found.filter((one) => words.every((word) => one.id.toLowerCase().includes(word)));
  const whose = (fits) => named.find((one) => fits(one.id.toLowerCase()));
  /** Whether the last part of an id, after its folders or its file, is what was typed. */
  const isCalled = (text) => [words.join(" "), words.at(-1)].some((name) => text.split(/::|\//).at(-1) === name);
  return (
    whose((id) => id === words.join(" ")) ??
    whose(isCalled) ??
    whose((id) => isCalled(id.replace(/(\.ya?ml)?(\[.*\])?$/, ""))) ??
    named[0] ??
    found[0]
  );
}

/** A filter that could change nothing is left out. That of implementations also picks whose results are shown. */
function drawFilter(name) {
  const counts = new Map();
  for (const one of DATA.cases) for (const value of FILTERS[name](one)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const idle = [...counts.values()].every((count) => count === DATA.cases.length);
  if (idle && !(name === "implementation" && counts.size > 1)) return [];
  const label = name[0].toUpperCase() + name.slice(1);
  const option = (value) => new Option(`${value} (${grouped(counts.get(value))})`, value);
  const options = [...counts.keys()].sort().map(option);
  return [withProperties(el("select", new Option(label, ""), options), { name, ariaLabel: label })];
}
