"use strict";

const kernels = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const FILES = { vgprs: "VGPRs", agprs: "AGPRs", sgprs: "SGPRs" };
const UNITS = ["matrix", "valu", "trans", "lds", "vmem"];
const COLOURS = { XDL: "matrix", XDL_Scale: "matrix", VALU: "valu", VALU_Trans: "trans", LDS: "lds", VMEM: "vmem" };
const LANE = 22, CHUNK = 200, OPEN_LOOPS = 3;

let kernel, rowOf, rowElements, chosen, placeCursor;

const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
const percent = (share) => `${Math.round(100 * share)}%`;
const keyOf = (place) => `${place.file ?? ""}:${place.line}`;
const lineOf = (place) => (place.symbol ? `0x${place.line.toString(16)}` : `${place.line}`);
const where = (place) => (place.file ? `${place.file}:${place.line}` : `${place.symbol ? "" : "line "}${lineOf(place)}`);
const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

// Children that are strings become text, never markup.
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const link = (place) => html("button", { "data-row": rowOf.get(keyOf(place)) }, where(place));
const key = (colour, text) => html("span", { class: "key" }, html("i", { style: `background: var(--${colour})` }), text);

// Round numbers from 0 to `end`, about `count` of them.
function ticks(end, count) {
  const power = 10 ** Math.floor(Math.log10(Math.max(end / count, 1)));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * count >= end);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);
}

function choose(row, scrolls = true) {
  rowElements[chosen]?.removeAttribute("aria-current");
  rowElements[(chosen = row)].setAttribute("aria-current", "true");
  if (scrolls) rowElements[row].scrollIntoView({ block: "center", inline: "start" });
  for (const each of document.querySelectorAll("rect.chosen")) each.classList.remove("chosen");
  for (const each of document.querySelectorAll(`rect[data-row="${row}"]`)) each.classList.add("chosen");
  placeCursor();
}

function showTip(event, text) {
  const tip = Object.assign(byId("tip"), { hidden: !text, textContent: text ?? "" });
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
}

function drawTiles() {
  const tile = (label, value, ...notes) =>
    html("div", { class: "tile" }, label, html("b", {}, value), notes.filter(Boolean).map((note) => html("div", { class: "quiet" }, note)));
  const { occupancy, next_step: step, spills } = kernel;
  const needs = step && Object.entries(step.fewer).map(([what, fewer]) => `${number(fewer)} ${FILES[what] ?? "bytes"}`);
  const limits = kernel.limits.map((what) => FILES[what] ?? { lds: "LDS", waves: "the hardware" }[what] ?? what);
  byId("tiles").replaceChildren(
    occupancy === null
      ? tile("Waves a SIMD", "not known")
      : tile("Waves a SIMD", number(occupancy), `LLVM says ${kernel.llvm_occupancy}`, `limited by ${limits.join(", ")}`,
          step && `${number(step.occupancy)} with ${needs.join(" and ")} fewer`),
    tile(kernel.agprs ? "VGPRs + AGPRs" : "VGPRs", kernel.agprs ? `${kernel.vgprs} + ${kernel.agprs}` : `${kernel.vgprs}`,
      `at most ${kernel.peak_live_vgprs}${kernel.agprs ? ` + ${kernel.peak_live_agprs}` : ""} live`,
      `${kernel.sgprs} SGPRs, ${kernel.peak_live_sgprs} live`),
    tile("Bytes of LDS", number(kernel.lds ?? 0),
      kernel.worst_lds_conflict ? `an access loses up to ${kernel.worst_lds_conflict} cycles to banks` : "no conflict was seen"),
    tile("Spills", number(spills.stores + spills.loads), `${number(spills.scratch_bytes)} bytes of scratch`,
      spills.to_lanes && `${spills.to_lanes} SGPRs put in lanes`),
  );
}

function drawFindings() {
  const items = kernel.rows.flatMap((row) =>
    (row.findings ?? []).map((each) => html("li", {}, link(row), html("span", { class: each.severity }, ` ${each.severity}: `), each.message)));
  const heading = html("h2", {}, "Findings", html("span", { class: "quiet" }, items.length ? number(items.length) : "none"));
  byId("findings").replaceChildren(heading, html("ul", {}, items));
}

function drawPressure() {
  const files = Object.keys(FILES).filter((file) => kernel[file]);
  const points = kernel.rows.flatMap((row, index) => (row.live ? [index] : []));
  const width = byId("pressure").clientWidth, height = 150, left = 30, bottom = height - 18;
  const top = greatest([1, ...files.map((file) => kernel[`peak_live_${file}`])]);
  const order = new Map(points.map((row, index) => [row, index]));
  const x = (index) => left + (index * (width - left - 2)) / points.length, y = (count) => bottom - (count * (bottom - 16)) / top;
  const chart = svg("svg", { width, height, role: "img", "aria-label": "Live registers along the kernel" });
  for (const loop of kernel.loops) {
    const spots = loop.timeline.map((step) => order.get(rowOf.get(keyOf(step))));
    const last = greatest(spots), first = last - greatest(spots.map((spot) => last - spot));
    if (!spots.length) continue;
    chart.append(svg("rect", { class: "band", x: x(first), width: x(last + 1) - x(first), y: 0, height: bottom }));
    if (loop.inside === null && x(last) - x(first) > 40) chart.append(svg("text", { x: x(first) + 4, y: 11 }, "loop"));
  }
  for (const count of ticks(top, 4))
    chart.append(svg("line", { class: "grid", x1: left, x2: width, y1: y(count), y2: y(count) }),
      svg("text", { x: left - 5, y: y(count) + 4, "text-anchor": "end" }, `${count}`));
  for (const index of ticks(points.length - 1, width / 110))
    if (x(index) < width - 45) chart.append(svg("text", { x: x(index), y: height - 4 }, lineOf(kernel.rows[points[index]])));
  for (const file of [...files].reverse()) {
    const steps = points.map((row, index) => `V${y(kernel.rows[row].live[file]).toFixed(1)}H${x(index + 1).toFixed(1)}`).join("");
    const style = `stroke: var(--${file}); stroke-width: 1.5; fill: var(--${file}); fill-opacity: ${file === "sgprs" ? 0 : 0.14}`;
    chart.append(svg("path", { "data-file": file, d: `M${left} ${bottom}${steps}V${bottom}`, style }));
  }
  const cursor = chart.appendChild(svg("line", { class: "cursor", y1: 0, y2: bottom }));
  placeCursor = () => {
    const at = order.has(chosen) ? x(order.get(chosen) + 0.5) : -9;
    filled(cursor, { x1: at, x2: at }, []);
  };
  placeCursor();
  const rowAt = (event) => {
    const share = (event.clientX - chart.getBoundingClientRect().left - left) / (width - left - 2);
    return points[Math.max(0, Math.min(points.length - 1, Math.floor(share * points.length)))];
  };
  chart.addEventListener("click", (event) => choose(rowAt(event)));
  chart.addEventListener("mousemove", (event) => {
    const row = kernel.rows[rowAt(event)];
    showTip(event, `${where(row)}: ${row.instruction}\n${files.map((file) => `${row.live[file]} ${FILES[file]}`).join(", ")} live`);
    event.stopPropagation();
  });
  const peak = kernel.peak_at.vgprs;
  const heading = html("h2", {}, "Live registers", files.map((file) => key(file, FILES[file])),
    peak && html("span", { class: "quiet" }, "most VGPRs at ", link(peak)));
  byId("pressure").replaceChildren(heading, chart);
}

function drawTimeline(loop, track, lanes, zoom) {
  const ends = loop.timeline.flatMap((step) => [step.cycle + step.issue, ...Object.values(step.busy).map((busy) => step.begins + busy)]);
  const end = greatest([1, ...ends]), width = Math.floor(track.clientWidth * zoom), scale = (width - 1) / end;
  const bottom = lanes.length * LANE;
  const chart = svg("svg", { width, height: bottom + 16, role: "img", "aria-label": `One trip of the loop at ${where(loop)}` });
  lanes.forEach((_, index) => chart.append(svg("rect", { class: "band", x: 0, width, y: index * LANE + 2, height: LANE - 4 })));
  for (const cycle of ticks(end, width / 80)) {
    chart.append(svg("line", { class: "grid", x1: cycle * scale, x2: cycle * scale, y1: 0, y2: bottom + 3 }));
    if (cycle * scale < width - 35) chart.append(svg("text", { x: cycle * scale + 2, y: bottom + 13 }, number(cycle)));
  }
  let ready = 0;
  for (const step of loop.timeline) {
    const row = rowOf.get(keyOf(step));
    const draw = (lane, from, cycles, colour, what) => {
      const length = cycles * scale, tip = `${where(step)}: ${kernel.rows[row].instruction}\n${what}`;
      const box = { x: from * scale, width: Math.max(length - Math.min(1, length / 5), 0.4), y: lanes.indexOf(lane) * LANE + 2, height: LANE - 4 };
      const marks = { "data-row": row, "data-lane": lane, "data-tip": tip, class: row === chosen ? "chosen" : "" };
      chart.append(svg("rect", { ...box, ...marks, style: `fill: var(--${colour})` }));
    };
    if (step.issue) draw("issue", step.cycle, step.issue, COLOURS[step.category] ?? "scalar", `issued at cycle ${step.cycle}`);
    if (step.cycle > ready) draw("stalls", ready, step.cycle - ready, "stall", `waits ${step.cycle - ready} cycles: ${step.cause}`);
    ready = step.cycle + step.issue;
    for (const [unit, busy] of Object.entries(step.busy))
      draw(unit, step.begins, busy, unit, `${busy} cycles from cycle ${step.begins}${unit === "matrix" ? `; ${step.unused} slots behind it unused` : ""}`);
  }
  const middle = (track.scrollLeft + track.clientWidth / 2) / track.scrollWidth;
  track.replaceChildren(chart);
  track.scrollLeft = middle * width - track.clientWidth / 2;
}

function loopSection(loop, isOpen) {
  const bound = loop.cycles === null ? "no timings for this target" : `at least ${number(loop.cycles)} cycles a trip, bound by ${loop.bound_by}`;
  const mix = Object.entries(loop.mix).map(([category, count]) => key(COLOURS[category] ?? "scalar", `${number(count)} ${category}`));
  const zoom = html("input", { type: "range", min: 0, max: 6, step: 0.5, value: 0 });
  const used = new Set(loop.timeline.flatMap((step) => Object.keys(step.busy)));
  const lanes = ["issue", "stalls", ...UNITS.filter((unit) => used.has(unit)), ...[...used].filter((unit) => !UNITS.includes(unit))];
  const share = (lane) => (loop.load[lane] && loop.cycles ? percent(loop.load[lane] / loop.cycles) : "");
  const labels = lanes.map((lane) => html("div", {}, lane, html("span", { class: "quiet" }, share(lane))));
  const track = html("div", { class: "track" });
  const notes = [
    loop.slots && `${number(loop.unused_slots)} of the ${number(loop.slots)} slots behind matrix instructions are unused.`,
    loop.workgroup && `A workgroup's waves together need ${number(loop.workgroup.cycles)} cycles, as they share the ${loop.workgroup.bound_by} unit.`,
    loop.shortest_trip !== null && `This is its longest way round; the shortest takes at least ${number(loop.shortest_trip)}.`,
    kernel.loops.some((inner) => inner.inside === loop.line) && "Each inner loop is drawn once.",
  ];
  const section = html("details", {},
    html("summary", {}, `Loop at ${where(loop)}`, html("span", {}, bound)),
    html("div", { class: "controls" }, mix, html("label", {}, "Zoom", zoom)),
    loop.timeline.length && html("div", { class: "timeline" }, html("div", { class: "units" }, labels), track),
    html("p", { class: "quiet" }, notes.filter(Boolean).join(" ")));
  section.draw = () => section.open && track.isConnected && drawTimeline(loop, track, lanes, 2 ** zoom.value);
  section.addEventListener("toggle", section.draw);
  zoom.addEventListener("input", section.draw);
  return Object.assign(section, { open: isOpen });
}

function drawLoops() {
  const longest = [...kernel.loops].sort((one, other) => other.cycles - one.cycles).slice(0, OPEN_LOOPS);
  byId("loops").replaceChildren(...kernel.loops.map((loop) => loopSection(loop, longest.includes(loop))));
}

function drawSource() {
  const stalls = new Map(), looped = new Set();
  for (const step of kernel.loops.flatMap((loop) => loop.timeline)) {
    const row = kernel.rows[rowOf.get(keyOf(step))];
    looped.add(row);
    if (step.stall) stalls.set(row, step);
  }
  const vector = (row) => row.live.vgprs + row.live.agprs, most = greatest([1, ...kernel.rows.filter((row) => row.live).map(vector)]);
  const cell = (text, attributes = {}) => html("span", attributes, text);
  const lost = (row) => row.lds_conflicts / (kernel.is_profiled ? 1 : row.lds_accesses);
  // Each column: its heading, what it means, and a row's text with its attributes.
  const columns = [
    ["line", "", (row) => [row.file ? where(row) : lineOf(row), { class: "quiet" }]],
    ["live", "VGPRs and AGPRs live before the line", (row) => row.live && [`${vector(row)}`, { class: "bar", style: `--share: ${percent(vector(row) / most)}` }]],
    ["runs", "times that a wave ran the line", (row) => row.executed !== undefined && [number(row.executed)]],
    ["lanes", "active lanes, on average", (row) => row.executed && [number(Math.round(row.active_lanes))]],
    ["banks", `cycles lost to LDS bank conflicts, ${kernel.is_profiled ? "in all" : "for each access"}`, (row) =>
      row.lds_unknown ? ["?", { "data-tip": `not known: ${row.lds_unknown}` }]
        : row.lds_cycles && [number(lost(row)), row.conflict ? { class: "lost", "data-tip": row.conflict } : {}]],
    ["lines", "cache lines touched, over the fewest that would do", (row) => row.cache_lines && [
      `${number(row.cache_lines / row.fewest_cache_lines)}\u00d7`,
      { class: row.cache_lines > row.fewest_cache_lines ? "lost" : "", "data-tip": `${number(row.cache_lines)} touched; ${number(row.fewest_cache_lines)} would do` }]],
    ["stall", "cycles that the line waits on a trip of its loop", (row) => stalls.has(row) && [number(stalls.get(row).stall), { "data-tip": stalls.get(row).cause }]],
  ]
    .map(([heading, meaning, of]) => ({ heading, meaning, cells: kernel.rows.map((row) => of(row) || [""]) }))
    .filter((column) => column.cells.some(([text]) => text));
  const widths = columns.map(({ heading, cells }) => `${7.3 * greatest([heading.length, ...cells.map(([text]) => text.length)]) + 12}px`);
  rowElements = kernel.rows.map((row, index) =>
    html("div", { class: looped.has(row) ? "row looped" : "row", "data-row": index },
      columns.map(({ cells }) => cell(...cells[index])), cell(row.text, row.live ? {} : { class: "quiet" })));
  const chunks = [];
  kernel.rows.forEach((row, index) => {
    const size = `contain-intrinsic-size: auto none auto ${18 * Math.min(CHUNK, kernel.rows.length - index)}px`;
    if (index % CHUNK === 0) chunks.push(html("div", { class: "chunk", style: size }));
    const remarks = (row.findings ?? []).map((each) =>
      html("p", { class: `remark ${each.severity}` }, `${each.message} [${each.rule}]`, each.fix && html("div", { class: "quiet" }, `fix: ${each.fix}`)));
    chunks.at(-1).append(rowElements[index], ...remarks);
  });
  const head = html("div", { class: "row head" }, columns.map(({ heading, meaning }) => cell(heading, { "data-tip": meaning })), cell("source"));
  byId("source").style.setProperty("--columns", `${widths.join(" ")} 1fr`);
  byId("source").replaceChildren(head, ...chunks);
}

function show() {
  kernel = kernels[byId("kernel").value];
  rowOf = new Map(kernel.rows.map((row, index) => [keyOf(row), index]));
  chosen = undefined;
  document.title = byId("name").textContent = kernel.name;
  byId("origin").textContent = `${kernel.file}, ${kernel.target}, wave${kernel.wave}, ${number(kernel.instructions)} instructions`;
  byId("notes").replaceChildren(
    ...kernel.assumptions.map((text) => html("li", {}, `Assumed: ${text}.`)),
    ...kernel.not_counted.map((each) => html("li", { class: "error" }, `Not counted: ${where(each)}, ${each.cause}.`)));
  for (const draw of [drawTiles, drawFindings, drawSource, drawLoops, drawPressure]) draw();
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-row]");
  if (target) choose(Number(target.dataset.row), !target.classList.contains("row"));
});
document.addEventListener("mousemove", (event) => showTip(event, event.target.dataset?.tip));
addEventListener("resize", () => {
  drawPressure();
  for (const section of byId("loops").children) section.draw();
});
byId("kernel").append(...kernels.map((each, index) => html("option", { value: index }, `${each.name} (${each.target})`)));
byId("kernel").addEventListener("change", show);
byId("choice").hidden = kernels.length < 2;
show();
