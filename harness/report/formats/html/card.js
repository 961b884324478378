// The card of a case, or of several failures that show the same change. Its body is drawn when it is opened.

const MEMBERS_PER_PAGE = 12;

const isNew = (one) => Boolean(one.changes?.includes("newly failing"));
const sameWhat = (group) => (group[0].failure.reasons.includes("build") ? "failure" : "change");
const sameChange = (group) => `same ${sameWhat(group)} in ${counted(group.length, "case")}`;

function drawGist({ before, old, new: now, after, more, cause, betweenRuns }) {
  const others = more > 0 && el("small", `and ${counted(more, "more change")}`);
  const change = [before, old && el("del.expected", old), now && el("ins.actual", now), after];
  return el(betweenRuns ? "span.gist.between-runs" : "span.gist", change, others, cause && el("b.cause", cause));
}

function groupBadges(group) {
  if (group.length === 1) return changeBadges(group[0]);
  const count = group.filter(isNew).length;
  const label = `${count < group.length ? `${grouped(count)} ` : ""}newly failing`;
  return [count && el("span.badge.newly-failing", label), el("span.badge.same", sameChange(group))];
}

function drawInput(input) {
  if (!input.labels) return drawExcerpt(input);
  const { labels, more } = input;
  const rest = more && el("span", `and ${counted(more, "more step")}`);
  return el("p.input", el("span", "Piped input"), labels.map((label) => el("code", label)), rest);
}

function drawFacts(one) {
  const { place, mode } = one.failure ?? {};
  const facts = [...(place ? [place, mode] : []), ...(one.seed ? [`seed ${one.seed}`, `lang ${one.lang}`] : [])];
  return el(
    "p.facts",
    one.runs?.length > 1 && one.runs.map(([name, status]) => el("span.run", sign(status), name)),
    facts.map((fact) => el("span", fact)),
    (one.tags ?? []).map((tag) => el("span.badge", tag)),
    withProperties(el("a", "Link to this case"), { href: addressOf({ case: one.id }) }),
  );
}

function drawBody(one) {
  const failure = one.failure ? drawFailure(one) : [];
  return [drawFacts(one), one.input && drawInput(one.input), one.ports && drawPorts(one), ...failure].filter(Boolean);
}

/** `shown` on the card is the case on show. `reveal` opens the card, on that case or on another of its own. */
function drawGroup(group, shown = group[0]) {
  const heading = el("summary");
  const card = withProperties(el("details.card", heading), { shown, reveal });
  const body = el("div.case");
  const list = el("div.member-list");
  let drawn;

  function head(one) {
    const { headline = one.remark ?? one.status, gist } = one.failure ?? {};
    const text = el("span.heading", el("span.id", one.id), el("span.headline", headline), gist && drawGist(gist));
    heading.replaceChildren(sign(one.status), text, el("span.badges", groupBadges(group)));
  }
  function member(one) {
    const node = button(isNew(one) ? "member.newly-failing" : "member", one.id, () => reveal(one));
    return withProperties(node, { ariaPressed: one === card.shown, title: isNew(one) ? "newly failing" : "" });
  }
  function drawMembers() {
    paged(group, MEMBERS_PER_PAGE, member, list);
    const commands = Object.entries(DATA.groupCommands[shown.failure.group]).map(drawCommand);
    const lines = DATA.variants[shown.failure.group].map((line) => el("code", line));
    const variants = lines.length && el("p.input.variants", el("span", "It is also in these lines"), lines);
    const title = el("span", `The same ${sameWhat(group)} is in`);
    return el("div.members", title, list, variants, el("div.commands", commands));
  }
  function reveal(one = card.shown) {
    card.open = true;
    if (one === drawn) return;
    if (!drawn) card.append(body, group.length > 1 ? drawMembers() : "");
    card.shown = drawn = one;
    head(one);
    body.replaceChildren(...drawBody(one));
    for (const node of list.querySelectorAll(".member")) node.ariaPressed = node.textContent === one.id;
  }

  head(shown);
  card.ontoggle = () => card.open && reveal();
  return card;
}
