// Small builders that the rest of the page shares.

const byId = (id) => document.getElementById(id);
const distinct = (values) => [...new Set(values)].sort();

// Strings among the children become text nodes, so nothing in the data is ever markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(2).filter(Boolean));
  return made;
}

function table(headings, rows) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("div", { className: "wide" }, element("table", {}, row("th", headings), rows.map((cells) => row("td", cells))));
}

const block = (...parts) => element("pre", {}, ...parts);
const folded = (title, ...parts) => element("details", {}, element("summary", {}, title), ...parts);
const quiet = (words) => words && element("p", { className: "quiet" }, words);
const notice = (words) => words && element("p", { className: "notice", role: "status" }, words);
const section = (title, ...parts) => element("section", {}, element("h3", {}, title), ...parts);
const option = (value, label = value) => element("option", { value }, label);
