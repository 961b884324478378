// Each measured file, with the source of the lines that no case reaches.

const FILES_PER_PAGE = 50;

/** The lines that the results hold, with a gap wherever they skip some. */
function drawSource({ numbers, lines, missed }) {
  const [pane, unreached] = [opened({ lines }), new Set(missed)];
  return numbers.map((number, at) => [
    at > 0 && number > numbers[at - 1] + 1 && omitted("⋯"),
    el(
      unreached.has(number) ? "div.cell.unreached" : "div.cell",
      el("span.number", String(number)),
      el("span.line", drawLine(pane, at)),
    ),
  ]);
}

function drawFile(file) {
  const { path, reached, total, percent, missed, numbers } = file;
  const meter = withProperties(el("meter"), { value: reached / total, ariaHidden: true });
  const head = [el("span.id", path), el("span.figure", `${grouped(reached)} of ${counted(total, "line")}`), meter];
  head.push(el("b.figure", percent));
  if (!missed.length) return el("div.file", el("div.file-head", head));
  const node = el("details.file", el("summary.file-head", head));
  function drawBody() {
    const held = new Set(numbers);
    const lacking = missed.filter((number) => !held.has(number));
    const rest = lacking.length && omitted(`not reached, with no source in the results: ${lacking.join(", ")}`);
    node.append(el("div.output", drawSource(file), rest));
  }
  node.addEventListener("toggle", drawBody, { once: true });
  return node;
}

function drawCoverage() {
  paged(DATA.coverage, FILES_PER_PAGE, drawFile, byId("files"));
  byId("files").querySelector("summary")?.click();
  byId("to-files").hidden = false;
  byId("to-files").onclick = () => byId("reach").scrollIntoView();
}
