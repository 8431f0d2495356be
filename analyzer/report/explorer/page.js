"use strict";

const FILTERS = ["search", "property", "category"];
const byId = (id) => document.getElementById(id);
let data;

// Strings among the children become text nodes, so nothing in the data is ever markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

async function unpack() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// The address holds the whole view, so that it can be shared: #target=rdna4&name=s_branch&property=is_branch
function readView() {
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return Object.hasOwn(data.targets, view.target) ? view : { ...view, target: Object.keys(data.targets)[0] };
}

function address(changes) {
  return "#" + new URLSearchParams(Object.entries({ ...readView(), ...changes }).filter(([, value]) => value));
}

function change(changes) {
  history.replaceState(null, "", address(changes));
  render();
}

function matches(name, instruction, view) {
  const names = [name, ...instruction.aliases].join(" ").toLowerCase();
  const words = (view.search ?? "").toLowerCase().split(/\s+/);
  return words.every((word) => names.includes(word)) && (!view.property || Object.hasOwn(instruction.properties, view.property));
}

const categoryOf = (instruction) => instruction.coexec ?? "none";
const distinct = (values) => [...new Set(values)].sort();
const everyInstruction = () => Object.values(data.targets).flatMap((target) => Object.values(target.instructions));

function renderList(found, view, total) {
  const focused = byId("list").contains(document.activeElement);
  const links = found.map(([name]) => element("a", { href: address({ name }), tabIndex: -1 }, name));
  const current = links.find((link) => link.textContent === view.name);
  current?.setAttribute("aria-current", "true");
  // The list is one stop for Tab; the arrow keys move within it.
  if (links.length) (current ?? links[0]).tabIndex = 0;
  byId("list").replaceChildren(...links.map((link) => element("li", {}, link)));
  byId("count").textContent = `${found.length} of ${total} instructions`;
  current?.scrollIntoView({ block: "nearest" });
  if (focused) current?.focus();
}

function renderChart(found, instructions, view) {
  const focused = byId("chart").contains(document.activeElement) && document.activeElement.value;
  const counts = distinct(instructions.map(categoryOf)).map((category) => [
    category,
    found.filter(([, instruction]) => categoryOf(instruction) === category).length,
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

function table(headings, rows) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", headings), rows.map((cells) => row("td", cells)));
}

const text = (number) => element("pre", { tabIndex: 0 }, data.texts[number]);
const folded = (title, number) => element("details", {}, element("summary", {}, title), text(number));
const quiet = (words) => words && element("p", { className: "quiet" }, words);
const section = (title, ...parts) => element("section", {}, element("h3", {}, title), ...parts);

function counterparts(instruction, view) {
  return Object.keys(data.targets).filter((target) => target !== view.target).flatMap((target) => {
    const found = instruction.counterparts.filter(([other]) => other === target);
    const link = (name) => element("a", { href: address({ target, name }) }, name);
    return found.length ? found.map(([, name, verdict]) => [target, link(name), verdict]) : [[target, "", "none"]];
  });
}

function detail(view) {
  const { base, instructions } = data.targets[view.target];
  if (!Object.hasOwn(instructions, view.name)) {
    const help = "Choose an instruction. The key / goes to the search, and the arrow keys move through the list.";
    return [quiet(view.name ? `${view.target} has no instruction ${view.name}.` : help)];
  }
  const instruction = instructions[view.name];
  const properties = Object.entries(instruction.properties).map(([name, proof]) => folded(name, proof));
  const others = counterparts(instruction, view);
  const where = view.target + (base ? ` (derived from ${base})` : "");
  return [
    element("h2", {}, view.name),
    quiet([where, categoryOf(instruction), instruction.classes.join(" ")].filter(Boolean).join(" · ")),
    quiet(instruction.aliases.length && `Also written ${instruction.aliases.join(", ")}`),
    instruction.description && element("p", {}, instruction.description),
    section("Pseudocode", quiet(instruction.origin), quiet(instruction.no_tree ?? instruction.note),
      data.texts[instruction.pseudocode] && text(instruction.pseudocode),
      data.texts[instruction.tree] && folded("tree", instruction.tree)),
    section("Properties, with their proofs", properties.length ? properties : quiet(instruction.no_tree ? "unknown" : "none")),
    others.length && section("On other targets", table(["Target", "Instruction", "Behaviour"], others)),
    instruction.forms.length && section("Forms", table(["Variant", "Encoding", "Opcode", "Operands", "Reads", "Writes"], instruction.forms)),
  ].filter(Boolean);
}

function render() {
  const view = readView();
  const all = Object.entries(data.targets[view.target].instructions);
  const found = all.filter(([name, instruction]) => matches(name, instruction, view));
  const leads = ([name]) => Number(name.startsWith((view.search ?? "").trim().toLowerCase()));
  found.sort((first, second) => leads(second) - leads(first));
  for (const id of [...FILTERS, "target"]) {
    if (byId(id).value !== (view[id] ?? "")) byId(id).value = view[id] ?? "";
  }
  renderChart(found, all.map(([, instruction]) => instruction), view);
  renderList(found.filter(([, each]) => !view.category || categoryOf(each) === view.category), view, all.length);
  byId("detail").replaceChildren(...detail(view));
  document.title = view.name ? `${view.name} on ${view.target}` : "ISA explorer";
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const links = [...byId("list").querySelectorAll("a")];
  const at = links.indexOf(event.target);
  const inSearch = event.target === byId("search");
  const moves = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 };
  const next = at >= 0 ? links[moves[event.key]] : inSearch && ["ArrowDown", "Enter"].includes(event.key) && links[0];
  if (next) {
    next.focus();
    change({ name: next.textContent });
  } else if ((event.key === "/" && !inSearch) || (at === 0 && event.key === "ArrowUp")) {
    byId("search").focus();
    byId("search").select();
  } else {
    return;
  }
  event.preventDefault();
}

async function start() {
  data = await unpack();
  const options = (values) => values.map((value) => element("option", { value }, value || "any"));
  byId("target").append(...options(Object.keys(data.targets)));
  byId("property").append(...options(["", ...distinct(everyInstruction().flatMap((each) => Object.keys(each.properties)))]));
  byId("category").append(...options(["", ...distinct(everyInstruction().map(categoryOf))]));
  for (const id of [...FILTERS, "target"]) {
    byId(id).addEventListener("input", () => change({ [id]: byId(id).value }));
  }
  addEventListener("hashchange", render);
  addEventListener("keydown", onKey);
  render();
}

start().catch((error) => (byId("count").textContent = `This browser could not open the data: ${error.message}`));
