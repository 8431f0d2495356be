// All that is shown of one instruction.

const USES = { in: "read", out: "written", inout: "read and written" };
const FILES = { vgpr: "VGPR", agpr: "AGPR", sgpr: "SGPR" };
const OTHER_KINDS = { inline: "a constant", literal: "a constant", immediate: "a number", label: "a label", off: "off" };

const typeOf = (operand) => (operand.format === "any" ? `b${operand.bits}` : operand.format);

function registersOf(operand) {
  if (operand.fixed) return operand.fixed;
  const [plural, counts] = [operand.registers.at(-1) > 1 ? "s" : "", operand.registers];
  const files = Object.keys(FILES).filter((kind) => operand.kinds.includes(kind)).map((kind) => FILES[kind] + plural);
  const held = files.length && `${counts.length > 3 ? `${counts[0]} to ${counts.at(-1)}` : counts.join(" or ")} ${files.join(" or ")}`;
  return [held, ...distinct(operand.kinds.map((kind) => OTHER_KINDS[kind]))].filter(Boolean).join(", or ");
}

function formsOf(instruction) {
  return instruction.forms.map(([opcode, number]) => {
    const [name, encoding, form, wave, flavour, operands, reads, writes] = data.kept[number];
    return { name, encoding, opcode, form, wave, flavour, operands, reads, writes };
  });
}

// A table for each form, with a column for each wave size.
function operandTables(forms) {
  const plain = forms.filter((each) => !each.flavour && each.operands.length);
  return distinct(plain.map((each) => each.form)).map((form, _, all) => {
    const waves = plain.filter((each) => each.form === form).sort((first, second) => first.wave - second.wave);
    const rows = waves[0].operands.map(({ role, direction }) => {
      const alike = waves.map((each) => each.operands.find((operand) => operand.role === role));
      return [role, USES[direction], [...new Set(alike.map(typeOf))].join(" or "), ...alike.map(registersOf)];
    });
    return table([all.length > 1 ? `In ${form}` : "Operand", "Use", "Type", ...waves.map((each) => `wave${each.wave}`)], rows);
  });
}

function formRow({ name, encoding, opcode, operands, reads, writes }) {
  const text = (each) => `${each.direction === "in" ? "" : `${each.direction} `}${each.role}:${each.fixed ?? typeOf(each)}`;
  return [name, encoding, String(opcode), operands.map(text).join(", "), reads, writes];
}

function proof(reasons) {
  const line = ([depth, text, place]) => element("span", { className: "reason", style: `--depth: ${Math.min(depth, 8)}` },
    text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part)),
    place && [" ", element("small", { className: "quiet" }, place)], "\n");
  return element("pre", { className: "proof" }, reasons.map(line));
}

// The lines that the other text lacks are marked.
function marked(text, other) {
  const bare = (line) => line.replace(/[\s;]/g, "");
  const theirs = new Set(other.split("\n").map(bare));
  return block(text.split("\n").map((line) => [theirs.has(bare(line)) ? line : element("mark", {}, line), "\n"]));
}

function witnessText({ inputs, modifiers, place, left, right }, sides) {
  const given = [...Object.entries(inputs).map((each) => each.join(" = ")), ...Object.entries(modifiers).map((each) => each.join(":"))];
  return `${given.length ? `With ${given.join(", ")}, ` : ""}${place} becomes ${left} on ${sides[0]}, and ${right} on ${sides[1]}.`;
}

function difference(instruction, here, [target, name, verdict, number, isLeft]) {
  const { note, causes, places } = data.kept[number];
  const sides = isLeft ? [here, target] : [target, here];
  const named = (text) => text.replace(/(?<=\bon )the (left|right)\b|^the (left|right)\b/g, (words) => sides[words.endsWith("left") ? 0 : 1]);
  if (verdict !== "changed") return [verdict, note && `: ${named(note)}`];
  const texts = [instruction, instructionsOf(target)[name]].map((each) => data.kept[each.pseudocode]);
  return [
    `changed: ${[...causes.map(([cause]) => named(cause)), named(note)].filter(Boolean).join("; ") || `it differs in ${places.join(", ")}`}`,
    causes.map(([, witness]) => witness && quiet(witnessText(witness, sides))),
    texts[0] !== texts[1] && folded("both texts", quiet(here), marked(...texts), quiet(target), marked(texts[1], texts[0])),
  ];
}

function counterparts(instruction, view) {
  return Object.keys(data.targets).filter((target) => target !== view.target).flatMap((target) => {
    const found = instruction.counterparts.filter(([other]) => other === target);
    const link = (name) => Object.assign(element("a", {}, name), { changes: { target, name } });
    const row = (each) => [target, link(each[1]), difference(instruction, view.target, each).flat()];
    return found.length ? found.map(row) : [[target, "", "none"]];
  });
}

function absence(view) {
  if (!view.name) return [quiet("Choose an instruction. The key / goes to the search, and the arrow keys move through the list.")];
  const others = Object.keys(data.targets).filter((target) => findInstruction(target, view.name));
  const links = others.map((target, index) => [index ? ", " : " It is on ", Object.assign(element("a", {}, target), { changes: { target } })]);
  return [element("p", { className: "quiet" }, `${view.target} has no instruction ${view.name}.`, links)];
}

function detail(view, name) {
  if (!name) return absence(view);
  const { base, instructions } = data.targets[view.target];
  const instruction = instructions[name];
  const forms = formsOf(instruction);
  const operands = operandTables(forms);
  const properties = Object.entries(instruction.properties).map(([each, number]) => folded(each, proof(data.kept[number])));
  const others = counterparts(instruction, view);
  const where = view.target + (base ? ` (derived from ${base})` : "");
  return [
    element("h2", { tabIndex: -1 }, name),
    element("div", { id: "alias" }),
    quiet([where, categoryOf(instruction), instruction.classes.join(" ")].filter(Boolean).join(" · ")),
    quiet(instruction.aliases.length && `Also written ${instruction.aliases.join(", ")}`),
    instruction.description && element("p", {}, instruction.description),
    section("Pseudocode", quiet(instruction.origin), quiet(instruction.no_tree ?? instruction.note),
      data.kept[instruction.pseudocode] && block(data.kept[instruction.pseudocode]),
      instruction.functions.length && folded("functions that it calls", instruction.functions.map((each) => block(data.kept[each]))),
      data.kept[instruction.tree] && folded("tree", block(data.kept[instruction.tree]))),
    operands.length && section("Operands", operands),
    instruction.matrices.length && matrixSection(instruction.matrices.map((each) => data.kept[each])),
    section("Properties, with their proofs", properties.length ? properties : quiet(instruction.no_tree ? "unknown" : "none")),
    others.length && section("On other targets", table(["Target", "Instruction", "Behaviour"], others)),
    forms.length && section("Forms", table(["Variant", "Encoding", "Opcode", "Operands", "Reads", "Writes"], forms.map(formRow))),
  ].filter(Boolean);
}
