// The parts of a page that any report can use. A `parent` is a D3 selection. Text is only ever set as text.

const report = JSON.parse(document.getElementById("data").textContent);
const main = d3.select("main");

// On a narrower screen than any phone's, figures keep their width and the page scrolls.
function pageWidth() {
  return Math.max(main.node().clientWidth, 280);
}

function addSection(parent, id, heading) {
  const section = parent.append("section").attr("id", id);
  if (heading) section.append("h2").text(heading);
  return section;
}

// A <div> with one of the style sheet's classes: row, controls, beside.
function addBox(parent, kind) {
  return parent.append("div").attr("class", kind);
}

function emptied(parent) {
  parent.node().replaceChildren();
  return parent;
}

function addNote(parent, text, kind = "note") {
  return parent.append("p").attr("class", kind).text(text);
}

// Gives the rows. A table that is wider than the page scrolls by itself.
function addTable(parent, header, rows) {
  const table = addBox(parent, "scrolls").append("table");
  table.append("thead").append("tr").selectAll("th").data(header).join("th").text(String);
  const lines = table.append("tbody").selectAll("tr").data(rows).join("tr");
  lines
    .selectAll("td")
    .data((row) => row)
    .join("td")
    .text(String);
  return lines;
}

// Pairs of a name and a value, several to a line.
function addFacts(parent, facts) {
  const entries = parent.append("dl").selectAll("div").data(facts).join("div");
  entries.append("dt").text(([name]) => name);
  entries.append("dd").text(([, value]) => value);
}

// Options are [value, label], and `pick` is given the chosen value. The id is unique, and names it across redraws.
function addChoice(parent, id, name, options, chosen, pick) {
  const select = parent.append("label").text(name).append("select").attr("id", `choice-${id}`);
  const labels = options.map(([, label]) => label);
  const entries = select.selectAll("option").data(abridged(labels, 50)).join("option").text(String);
  entries.attr("title", (label, at) => (label === labels[at] ? null : labels[at]));
  select.node().selectedIndex = options.findIndex(([value]) => value === chosen);
  return select.on("change", () => pick(options[select.node().selectedIndex][0]));
}

// A choice that sets one entry of the view.
function addViewChoice(parent, key, name, options) {
  return addChoice(parent, key, name, options, view[key], (value) => choose({ [key]: value }));
}

function addButton(parent, text, press, kind = null) {
  return parent.append("button").attr("class", kind).text(text).on("click", press);
}
