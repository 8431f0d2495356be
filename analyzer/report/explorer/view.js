// The address holds the whole view, so that it can be shared: #target=rdna4&name=s_branch&property=is_branch,!reads_scc

let data;

const instructionsOf = (target) => data.targets[target].instructions;
const categoryOf = (instruction) => instruction.coexec ?? "none";
const wordsOf = (list) => (list ?? "").split(",").filter(Boolean);

// By any of its names, in any letter case, and with or without features such as :xnack-.
function findTarget(name) {
  const wanted = name.trim().toLowerCase().replace(/^amdgcn-amd-amdhsa-+/, "");
  const ids = Object.keys(data.targets);
  return ids.find((id) => id.toLowerCase() === wanted) ?? ids.find((id) => data.targets[id].names.includes(wanted.split(":")[0]));
}

function stemOf(name) {
  const suffix = data.suffixes.find((each) => name.endsWith(each)) ?? "";
  return name.slice(0, name.length - suffix.length);
}

// As the assembler would take it.
function findInstruction(target, name) {
  const instructions = instructionsOf(target);
  const lower = name.trim().toLowerCase();
  const own = [name, lower, stemOf(lower)].find((each) => Object.hasOwn(instructions, each));
  return own ?? Object.keys(instructions).find((each) => instructions[each].aliases.includes(stemOf(lower)));
}

// What an instruction of one target is called on another.
function counterpartOf(view, target) {
  const name = view.name && findInstruction(view.target, view.name);
  const others = name ? instructionsOf(view.target)[name].counterparts.filter(([other]) => other === target) : [];
  return (others.find(([, other]) => other === name) ?? others[0])?.[1] ?? view.name;
}

function readView() {
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const target = view.target && findTarget(view.target);
  return { ...view, target: target || Object.keys(data.targets)[0], unknownTarget: target ? "" : view.target };
}

function address(view, changes) {
  const parts = Object.entries({ ...view, unknownTarget: "", ...changes }).filter(([, value]) => value);
  return "#" + String(new URLSearchParams(parts)).replaceAll("%2C", ",").replaceAll("%21", "!");
}

// Less is better, and undefined is no match. `alias` is the other name that matched, if it took one.
function matchOf(name, instruction, search) {
  const typed = search.toLowerCase().split(/\s+/).filter(Boolean);
  const ranks = [name.toLowerCase(), ...instruction.aliases].map((each) => {
    const words = typed.map((word) => (each.includes(word) ? word : stemOf(word) || word));
    if (!words.every((word) => each.includes(word))) return Infinity;
    return each === words.join(" ") ? 0 : each.startsWith(words[0] ?? "") ? 2 : 4;
  });
  const scores = ranks.map((rank, index) => rank + Math.min(index, 1));
  const rank = Math.min(...scores);
  return rank === Infinity ? undefined : { rank, alias: instruction.aliases[scores.indexOf(rank) - 1] };
}

// A word that starts with ! must be absent.
function passes(instruction, view) {
  const has = (wanted, present) => wordsOf(wanted).every((word) => present.includes(word.replace(/^!/, "")) !== word.startsWith("!"));
  return has(view.property, Object.keys(instruction.properties)) && has(view.class, instruction.classes);
}

// Whatever their category, the best match first.
function candidates(view) {
  return Object.entries(instructionsOf(view.target))
    .map(([name, instruction]) => ({ name, instruction, ...matchOf(name, instruction, view.search ?? "") }))
    .filter(({ instruction, rank }) => rank !== undefined && passes(instruction, view))
    .sort((first, second) => first.rank - second.rank);
}
