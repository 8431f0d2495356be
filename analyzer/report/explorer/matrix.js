// A picture of which lane and register holds each element of a matrix operand.

function elementsOf(layout, block) {
  const sum = (steps, index) => steps.reduce((total, step, bit) => total + (index >> bit & 1) * step, 0);
  const [blocks, rows, columns] = layout.steps;
  return Array.from({ length: 2 ** rows.length }, (_, row) =>
    Array.from({ length: 2 ** columns.length }, (_, column) => {
      const place = layout.origin + sum(blocks, block) + sum(rows, row) + sum(columns, column);
      return { row, column, lane: Math.floor(place / layout.items), low: (place % layout.items) * layout.bits };
    }));
}

// Counted from the operand's first register. An item of 6 bits may run on into the next.
function registerText(low, bits) {
  const first = low >> 5;
  if (bits > 32) return `v[${first}:${first + bits / 32 - 1}]`;
  return bits === 32 ? `v${first}` : `v${first}[${(low & 31) + bits - 1}:${low & 31}]`;
}

function grid(corner, columns, rows) {
  const heading = (scope, text) => element("th", { scope }, String(text));
  const head = element("tr", {}, heading("col", corner), columns.map((each) => heading("col", each)));
  const body = rows.map(([name, cells]) => element("tr", {}, heading("row", name), cells));
  return element("table", { className: "matrix" }, head, body);
}

function picture(layout, block, byLane) {
  const rows = elementsOf(layout, block);
  const cell = ({ row, column, lane, low }, ...lines) => element("td", {
    title: `${layout.name}[${row}][${column}]: lane ${lane}, ${registerText(low, layout.bits)}`,
    style: `--hue: ${(low >> 5) * 47 + 210}; --shade: ${lane >> 4 & 1 ? 0.38 : 0.18}`,
  }, lines);
  if (!byLane) {
    const cells = (row) => row.map((each) => cell(each, String(each.lane), element("small", {}, registerText(each.low, layout.bits))));
    return grid([...layout.axes].join("\\"), rows[0].map((_, index) => index), rows.map((row, index) => [index, cells(row)]));
  }
  const all = new Map(rows.flat().map((each) => [`${each.lane} ${each.low}`, each]));
  const used = (key) => [...new Set(rows.flat().map((each) => each[key]))].sort((first, second) => first - second);
  const lanes = used("lane");
  const cells = (low) => lanes.map((lane) => all.get(`${lane} ${low}`)).map((each) => cell(each, `${each.row},${each.column}`));
  return grid("lane", lanes, used("low").map((low) => [registerText(low, layout.bits), cells(low)]));
}

function matrixSection(layouts) {
  const choice = (label, options) => {
    const select = element("select", { oninput: () => draw() }, options);
    return [select, element("label", { hidden: options.length < 2 }, `${label} `, select)];
  };
  const roles = new Map(layouts.map((each) => [each.name, each.role]));
  const [name, nameLabel] = choice("Matrix", [...roles].map(([each, role]) => option(each, `${each} (${role})`)));
  const [wave, waveLabel] = choice("Wave", distinct(layouts.map((each) => String(each.wave))).map((each) => option(each)));
  const [block, blockLabel] = choice("Block", Array.from({ length: 2 ** layouts[0].steps[0].length }, (_, each) => option(String(each))));
  const [order, orderLabel] = choice("Arrange", [option("element", "by element"), option("lane", "by lane")]);
  const figure = element("figure", { id: "matrix" });

  function draw() {
    const layout = layouts.find((each) => each.name === name.value && String(each.wave) === wave.value);
    const [, rows, columns] = layout.steps.map((steps) => 2 ** steps.length);
    const lanes = 2 ** layout.steps.flat().filter((step) => step >= layout.items).length;
    const caption = [
      `${layout.name} is ${rows} × ${columns} of ${layout.format}, with no modifiers.`,
      layout.is_sparse && "It is stored packed: each pair of columns stands for four.",
      order.value === "lane" ? "Each cell has a row and a column." : "Each cell has a lane, and under it a register.",
      `v0 is the first register of ${layout.role}.`,
      lanes < layout.wave && `Only ${lanes} lanes are read here; the manual says whether the others must hold copies.`,
    ];
    figure.replaceChildren(
      element("figcaption", { className: "quiet" }, caption.filter(Boolean).join(" ")),
      element("div", { className: "wide", tabIndex: 0 }, picture(layout, Number(block.value), order.value === "lane")));
  }

  draw();
  return section("Where each element is, in D = A × B + C", element("p", { className: "choices" }, nameLabel, waveLabel, blockLabel, orderLabel), figure);
}
