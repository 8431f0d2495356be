// The controls, the list and the history.

const SETS = ["property", "class"];
let shown; // The target and name of the instruction that is open.

async function unpack() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Each change is a step for Back. But a search and the choice that ends it are one, as is a run of arrow keys.
function change(changes, step = "other") {
  const merges = { typing: ["typing"], choosing: ["typing"], moving: ["typing", "moving"] }[step]?.includes(history.state);
  const next = address(readView(), changes);
  history[merges || next === location.hash ? "replaceState" : "pushState"](step, "", next);
  render();
}

function renderList(found, view, name) {
  const list = byId("list");
  const focused = list.contains(document.activeElement);
  const links = found.map((each) => element("a", { href: address(view, { name: each.name }), tabIndex: -1 }, each.name));
  const current = links.find((link) => link.textContent === name);
  current?.setAttribute("aria-current", "true");
  // The list is one stop for Tab; the arrow keys move within it.
  if (links.length) (current ?? links[0]).tabIndex = 0;
  const alias = (each) => each.alias && element("small", { className: "quiet" }, `alias ${each.alias}`);
  list.replaceChildren(...links.map((link, index) => element("li", {}, link, alias(found[index]))));
  byId("count").textContent = `${found.length} of ${Object.keys(instructionsOf(view.target)).length} instructions`;
  if (current && history.state !== "typing") current.scrollIntoView({ block: "nearest" });
  else list.parentElement.scrollTop = 0;
  if (focused) (current ?? links[0])?.focus();
}

function renderChart(found, view) {
  const focused = byId("chart").contains(document.activeElement) && document.activeElement.value;
  const counts = distinct(Object.values(instructionsOf(view.target)).map(categoryOf)).map((category) => [
    category,
    found.filter(({ instruction }) => categoryOf(instruction) === category).length,
  ]);
  const most = Math.max(1, ...counts.map(([, count]) => count));
  const buttons = counts.map(([category, count]) => {
    const isChosen = view.category === category;
    const onclick = () => change({ category: isChosen ? "" : category });
    const bar = element("span", { className: "bar", style: `width: ${count && Math.max(1, (100 * count) / most)}%` });
    const parts = [element("span", {}, category), bar, element("span", { className: "number" }, String(count))];
    return element("button", { onclick, value: category, ariaPressed: String(isChosen) }, parts);
  });
  byId("chart").replaceChildren(...buttons);
  buttons.find((button) => button.value === focused)?.focus();
}

function renderChosen(view) {
  const buttons = () => [...byId("chosen").querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  const chips = SETS.flatMap((set) => wordsOf(view[set]).map((word, index, words) => {
    const [name, isNegated] = [word.replace(/^!/, ""), word.startsWith("!")];
    const becomes = (...other) => () => change({ [set]: words.toSpliced(index, 1, ...other).join(",") });
    return element("span", { className: "chip" },
      element("button", { onclick: becomes(isNegated ? name : `!${name}`), ariaPressed: String(isNegated), ariaLabel: `not ${name}` }, "not"),
      element("code", {}, name),
      element("button", { onclick: becomes(), ariaLabel: `remove ${name}` }, "×"));
  }));
  byId("chosen").replaceChildren(...chips);
  if (focused >= 0) (buttons()[focused] ?? buttons().at(-1) ?? byId("property")).focus();
}

function renderDetail(view, name, found) {
  const key = JSON.stringify([view.target, name ?? view.name]);
  if (key !== shown) {
    const focused = byId("detail").contains(document.activeElement);
    byId("detail").replaceChildren(...detail(view, name));
    document.querySelector("main").scrollTop = 0;
    if (focused) document.querySelector("h2")?.focus();
    shown = key;
  }
  for (const link of byId("detail").querySelectorAll("a")) link.href = address(view, link.changes);
  const typed = name && stemOf(view.name.trim().toLowerCase());
  const alias = name && (instructionsOf(view.target)[name].aliases.includes(typed) ? typed : found.find((each) => each.name === name)?.alias);
  byId("alias")?.replaceChildren(notice(alias && `An alias matched: on ${view.target}, ${alias} is ${name}.`) || "");
}

function render() {
  const view = readView();
  const name = view.name ? findInstruction(view.target, view.name) : undefined;
  const found = candidates(view);
  for (const id of ["search", "target", "category", ...SETS]) {
    const value = (SETS.includes(id) ? wordsOf(view[id]).at(-1) : view[id]) ?? "";
    if (byId(id).value !== value) byId(id).value = value;
  }
  const known = Object.keys(data.targets).join(", ");
  const lack = view.unknownTarget && `This page has no target ${view.unknownTarget}, only ${known}. It shows ${view.target}.`;
  byId("warning").replaceChildren(notice(lack) || "");
  renderChosen(view);
  renderDetail(view, name, found);
  renderChart(found, view);
  renderList(found.filter((each) => !view.category || categoryOf(each.instruction) === view.category), view, name);
  document.title = view.name ? `${name ?? view.name} on ${view.target}` : "ISA explorer";
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const links = [...byId("list").querySelectorAll("a")];
  const at = links.indexOf(event.target);
  const inSearch = event.target === byId("search");
  const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 };
  const next = at >= 0 ? links[moves[event.key]] : inSearch && ["ArrowDown", "Enter"].includes(event.key) && links[0];
  if (next) {
    next.focus();
    change({ name: next.textContent }, event.key === "Enter" ? "choosing" : "moving");
  } else if ((event.key === "/" && !inSearch) || (at === 0 && event.key === "ArrowUp")) {
    byId("search").focus();
    byId("search").select();
  } else {
    return;
  }
  event.preventDefault();
}

function onListClick(event) {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.focus();
  change({ name: link.textContent }, "choosing");
}

// Each choice adds to the set, and "any" empties it. Keys pass over other options on their way, and those are not kept.
function offerSet(set, values) {
  const select = byId(set);
  const negated = element("optgroup", { label: "not" }, values.map((each) => option(`!${each}`, `not ${each}`)));
  select.append(option("", "any"), ...values.map((each) => option(each)), negated);
  let beforeKeys;
  select.onkeydown = ({ key }) => (beforeKeys = key === "Enter" ? undefined : beforeKeys ?? wordsOf(readView()[set]));
  select.onblur = select.onpointerdown = () => (beforeKeys = undefined);
  select.oninput = () => {
    const name = (word) => word.replace(/^!/, "");
    const others = (beforeKeys ?? wordsOf(readView()[set])).filter((word) => name(word) !== name(select.value));
    change({ [set]: select.value && [...others, select.value].join(",") });
  };
}

async function start() {
  data = await unpack();
  const every = Object.values(data.targets).flatMap((target) => Object.values(target.instructions));
  byId("target").append(...Object.keys(data.targets).map((each) => option(each)));
  byId("category").append(option("", "any"), ...distinct(every.map(categoryOf)).map((each) => option(each)));
  offerSet("property", distinct(every.flatMap((each) => Object.keys(each.properties))));
  offerSet("class", distinct(every.flatMap((each) => each.classes)));
  byId("search").oninput = ({ target }) => change({ search: target.value }, "typing");
  byId("category").oninput = ({ target }) => change({ category: target.value });
  byId("target").oninput = ({ target }) => change({ target: target.value, name: counterpartOf(readView(), target.value) });
  byId("list").onclick = onListClick;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", render);
  addEventListener("keydown", onKey);
  render();
}

start().catch((error) => (byId("count").textContent = `This browser could not open the data: ${error.message}`));
