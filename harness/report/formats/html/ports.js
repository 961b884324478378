// The runs of a case that did not fail: each distinct output, or why a port was skipped.

/** A transcript is read from its start, so nothing in it stays folded. */
function drawTranscript(panel) {
  const node = drawPanel(panel, "");
  for (let folded; (folded = node.querySelector(".fold")); ) folded.click();
  return node;
}

function drawPort({ names, panels, outputs, lack, skipped }) {
  const who = names.join(", ");
  if (skipped) return [el("p.note", `${who} was skipped: ${skipped}`)];
  if (lack) return [el("p.note", who && el("b", `${who}: `), `${DATA.lacks[lack]} Run the case alone to see it.`)];
  const silence = panels.length ? [] : [el("p.note", `${who || "The program"} printed nothing.`)];
  return [...panels.map(drawTranscript), ...silence, ...outputs.map(drawExcerpt)];
}

/** It starts on the implementation that the filter has chosen. A failure's card shows none until one is asked for. */
function drawPorts({ ports, failure }) {
  const body = el("div.part");
  const tabs = ports.map((port) => button("port", port.names.join(", "), () => show(port)));
  function show(port) {
    tabs.forEach((tab, index) => (tab.ariaPressed = ports[index] === port));
    body.replaceChildren(...drawPort(port));
  }
  const chosen = ports.find(({ names }) => names.includes(query().implementation));
  if (chosen || !failure) show(chosen ?? ports[0]);
  const choice = (failure || ports.length > 1) && el("p.facts", el("span", "Show the run of"), tabs);
  return el("div.part.ports", choice, body);
}
