// A figure is an <svg> with its caption. It is drawn at the size at which it is shown, so that its text keeps its size,
// and is styled by attributes alone, so that it looks the same once saved.

const ink = "#1d2329";
const grey = "#8a939c";
// Okabe and Ito's colours, which stay distinct under colour blindness.
const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

function setAttributes(selection, attributes) {
  for (const [name, value] of Object.entries(attributes)) selection.attr(name, value);
  return selection;
}

function draw(parent, tag, attributes) {
  return setAttributes(parent.append(tag), attributes);
}

// Gives the height that it takes.
function drawLines(parent, lines, { x, y, ...attributes }) {
  const text = draw(parent, "text", { y, ...attributes });
  lines.forEach((line, at) => draw(text, "tspan", { x, dy: at ? lineHeight : 0 }).text(line));
  return lines.length * lineHeight;
}

function lineStyle({ colour = ink, width = 2, dash = null }) {
  return { fill: "none", stroke: colour, "stroke-width": width, "stroke-dasharray": dash, "stroke-linejoin": "round" };
}

function drawSymbol(parent, x, y, { symbol = d3.symbolCircle, size = 45, colour = ink, fill = colour, width = 1 }) {
  const d = d3.symbol().type(symbol).size(size)();
  return draw(parent, "path", { d, transform: `translate(${x},${y})`, fill, stroke: colour, "stroke-width": width });
}

// What is added to a figure goes below what is there.
class Figure {
  // `subject` says what it is of, which the page says elsewhere but a saved figure must say itself.
  constructor(parent, name, { width, caption, subject }) {
    this.width = Math.min(width, pageWidth());
    const figure = parent.append("figure").style("width", `${this.width}px`);
    this.svg = figure.append("svg").attr("id", `figure-${name}`);
    this.svg.node().setAttributeNS("http://www.w3.org/2000/xmlns/", "xmlns", d3.namespaces.svg);
    setAttributes(this.svg, { width: this.width, role: "img", "aria-label": caption });
    setAttributes(this.svg, { "font-family": fontFamily, "font-size": 12, fill: ink });
    this.description = this.svg.append("desc");
    this.setSubject(subject);
    draw(this.svg, "rect", { width: "100%", height: "100%", fill: "white" });
    this.growTo(0);
    addButton(figure.append("figcaption").text(caption), "Save SVG", () => this.save(`${name}.svg`));
  }

  get isNarrow() {
    return this.width < 480;
  }

  setSubject(subject) {
    this.description.text([report.title, subject].filter(Boolean).join(". "));
  }

  growTo(height) {
    this.height = Math.max(this.height ?? 0, Math.ceil(height));
    setAttributes(this.svg, { height: this.height, viewBox: `0 0 ${this.width} ${this.height}` });
  }

  // An entry is the style of a line or a symbol, with a label.
  addLegend(entries) {
    const margin = this.isNarrow ? 4 : 66;
    const fullLabels = entries.map(({ label }) => label);
    const labels = abridged(fullLabels, Math.floor((this.width - margin - 36) / 6.5));
    let [x, y] = [margin, this.height + 12];
    entries.forEach((entry, at) => {
      const indent = entry.symbol ? 19 : 32;
      const width = indent + textWidth(labels[at]);
      if (x > margin && x + width > this.width) [x, y] = [margin, y + 19];
      if (entry.symbol) drawSymbol(this.svg, x + 7, y, entry);
      else draw(this.svg, "line", { x1: x, x2: x + 26, y1: y, y2: y, ...lineStyle(entry) });
      draw(this.svg, "text", { x: x + indent, y, dy: "0.35em" }).text(labels[at]);
      x += width + 18;
    });
    this.growTo(y + 10);
  }

  // Across the whole figure, unless it is given a `left` and a `width`; and below the rest, unless a `top`.
  addPlot(x, y, height, { title, left = 0, width = this.width - left, top = this.height } = {}) {
    const up = new Axis(y, width < 480 ? 16 : undefined);
    const { overhang = 22 } = x;
    const frame = { left: left + up.room, width: width - up.room - overhang, height, overhang };
    const titleLines = title ? wrapped(title, frame.width + 16) : [];
    const centred = { x: frame.left + frame.width / 2, y: top + 16, "text-anchor": "middle" };
    frame.top = top + 8 + drawLines(this.svg, titleLines, centred);
    const plot = new Plot(this.svg, frame, new Axis(x), up);
    this.growTo(plot.bottom + 6);
    return plot;
  }

  // Calls drawPanel(item, {left, width, top}, whether it is in the last row) for each item, row by row.
  addPanels(items, columns, drawPanel) {
    const width = this.width / columns;
    for (const first of d3.range(0, items.length, columns)) {
      const [top, isLowest] = [this.height, first + columns >= items.length];
      items
        .slice(first, first + columns)
        .forEach((item, at) => drawPanel(item, { left: at * width, width, top }, isLowest));
    }
  }

  // `colourOf` takes the values of the axis. Drawn in slices, since not every editor keeps gradients.
  addColourBar(axis, colourOf) {
    const bar = this.addPlot(axis, { domain: [0, 1], ticks: [], room: this.isNarrow ? 24 : 66 }, 10);
    const slices = 64;
    const valueAt = (slice) => bar.x.invert((Math.min(slice, slices) * bar.width) / slices);
    for (const slice of d3.range(slices))
      bar.box([slice, slice + 1.5].map(valueAt), [0, 1], { fill: colourOf(valueAt(slice + 0.5)) });
  }

  save(fileName) {
    const copy = d3.select(this.svg.node().cloneNode(true));
    copy.selectAll(".screen-only").remove();
    const lines = wrapped(this.description.text(), this.width - 16);
    const height = this.height + 10 + drawLines(copy, lines, { x: 8, y: this.height + 14 });
    setAttributes(copy, { height, viewBox: `0 0 ${this.width} ${height}` });
    const file = new Blob([new XMLSerializer().serializeToString(copy.node())], { type: "image/svg+xml" });
    d3.create("a").attr("href", URL.createObjectURL(file)).attr("download", fileName).node().click();
  }
}
