// A thin layer over D3: framed axes, and marks that are given in the data's own units.

const ink = "#1d2329";
// Okabe and Ito's colours, which stay distinct under colour blindness.
const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const letterWidth = 6.4;

function setAttributes(selection, attributes) {
  for (const [name, value] of Object.entries(attributes)) selection.attr(name, value);
  return selection;
}

function draw(parent, tag, attributes) {
  return setAttributes(parent.append(tag), attributes);
}

// "W_{12}" has a subscript. Only for our own labels: users' text goes through text().
function setLabel(text, label) {
  const [, before, mark, small, after] = label.match(/^(.*?)([_^])\{(.*?)\}(.*)$/) ?? [null, label];
  text.text(before);
  if (!mark) return;
  const shift = mark === "_" ? 3 : -5;
  draw(text, "tspan", { dy: shift, "font-size": "75%" }).text(small);
  draw(text, "tspan", { dy: -shift }).text(after);
}

// The range of the values, with some room at each end.
function linearDomain(values) {
  const [low, high] = d3.extent(values);
  const room = 0.06 * (high - low || Math.abs(high) || 1);
  return [low - room, high + room];
}

function logDomain(values) {
  return linearDomain(values.map(Math.log)).map(Math.exp);
}

function logTicks([low, high], most) {
  const powers = d3.range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
  const candidates = (steps, stride) =>
    powers
      .filter((power) => power % stride === 0)
      .flatMap((power) => steps.map((step) => Number(`${step}e${power}`)))
      .filter((tick) => tick >= low * 0.999 && tick <= high * 1.001);
  if (high < 2 * low) return d3.ticks(low, high, 4);
  const fine = candidates(high < 7 * low ? [1, 1.5, 2, 3, 5, 7] : [1, 2, 5], 1);
  return fine.length <= Math.max(most, 6) ? fine : candidates([1], Math.ceil(candidates([1], 1).length / most));
}

// An axis is {label, domain, log or power, format, ticks}, or {label, categories}, where values are places in that list.
function makeAxis(axis, range, tickSpacing) {
  const most = Math.max(2, Math.floor(Math.abs(range[1] - range[0]) / tickSpacing));
  if (axis.categories) {
    const count = axis.categories.length;
    return {
      scale: d3.scaleLinear([-0.5, count - 0.5], range),
      ticks: d3.range(0, count, Math.ceil(((range[0] < range[1] ? 24 : 16) * count) / Math.abs(range[1] - range[0]))),
      setTick: (text, place) => text.text(format.abridged(axis.categories[place], longestCategory)),
    };
  }
  const scale = axis.log ? d3.scaleLog(axis.domain, range) : d3.scalePow(axis.domain, range).exponent(axis.power ?? 1);
  const ticks = axis.ticks ?? (axis.log ? logTicks(axis.domain, most) : scale.ticks(Math.min(most, 6)));
  const asPowers =
    axis.log &&
    ticks.some((tick) => tick < 1e-3 || tick > 1e5) &&
    ticks.every((tick) => /^1e/.test(tick.toExponential()));
  const plain = (tick) => d3.format(",.6~g")(tick);
  const label = axis.format ?? (asPowers ? (tick) => `10^{${Math.round(Math.log10(tick))}}` : plain);
  return { scale, ticks, setTick: (text, tick) => setLabel(text, label(tick).replace(/^-|(?<=\{)-/, "−")) };
}

const longestCategory = 26;

function categoriesWidth(categories) {
  return (
    letterWidth *
    Math.min(
      longestCategory,
      d3.max(categories, (label) => label.length),
    )
  );
}

// Under a plot of this width, categories break at spaces to fit, or else slant. Gives the lines of each, or null.
function categoryLines(categories, width) {
  const fitting = Math.floor((width / categories.length - 4) / letterWidth);
  if (fitting < 1) return null;
  const lines = categories.map((label) => label.match(new RegExp(`\\S(.{0,${fitting - 1}}(?= |$)|\\S*)`, "g")) ?? []);
  return lines.every((label) => label.length <= 3 && label.every((line) => line.length <= fitting)) ? lines : null;
}

function tickHeight({ categories }, width) {
  if (!categories) return 20;
  const lines = categoryLines(categories, width);
  return lines ? 7 + 13 * d3.max(lines, (label) => label.length) : 22 + 0.65 * categoriesWidth(categories);
}

function fitCategories(texts, categories, width) {
  const lines = categoryLines(categories, width);
  if (!lines) return setAttributes(texts, { transform: "rotate(-40)", "text-anchor": "end", x: -5, y: 6 });
  const spans = texts
    .text(null)
    .selectAll("tspan")
    .data((place) => lines[place])
    .join("tspan")
    .text(String);
  setAttributes(spans, { x: 0, dy: (_, line) => (line ? 13 : 9) });
}

function tickWidth(axis) {
  return axis.categories ? categoriesWidth(axis.categories) + 12 : (axis.tickWidth ?? 44);
}

class Plot {
  static count = 0;

  // The box is that of the frame; ticks and labels lie outside it.
  constructor(svg, { left, top, width, height }, x, y, title) {
    Object.assign(this, { width, height });
    this.root = draw(svg, "g", { transform: `translate(${left},${top})` });
    const across = makeAxis(x, [0, width], x.log ? 56 : 70);
    const up = makeAxis(y, [height, 0], 34);
    [this.x, this.y] = [across.scale, up.scale];

    const grid = draw(this.root, "g", { stroke: "#e8ebee" });
    for (const at of x.categories ? [] : across.ticks.map(this.x)) draw(grid, "line", { x1: at, x2: at, y2: height });
    for (const at of y.categories ? [] : up.ticks.map(this.y)) draw(grid, "line", { y1: at, y2: at, x2: width });
    const clip = `clip-${Plot.count++}`;
    draw(draw(this.root, "clipPath", { id: clip }), "rect", { y: -1.5, width, height: height + 3 });
    const frame = draw(this.root, "g", {});
    this.marks = draw(this.root, "g", { "clip-path": `url(#${clip})` });
    draw(frame, "rect", { width, height, fill: "none", stroke: "#8a939c" });

    const below = this.addTicks(d3.axisBottom, across, `translate(0,${height})`);
    if (x.categories) fitCategories(below, x.categories, width);
    const beside = this.addTicks(d3.axisLeft, up, null);
    if (y.bare) beside.remove();
    const centred = { "text-anchor": "middle", "font-size": 13 };
    const xLabel = draw(this.root, "text", { ...centred, x: width / 2, y: height + tickHeight(x, width) + 17 });
    const yLabel = draw(this.root, "text", {
      ...centred,
      transform: "rotate(-90)",
      x: -height / 2,
      y: -tickWidth(y) - 4,
    });
    for (const [text, axis] of [
      [xLabel, x],
      [yLabel, y],
    ]) {
      if (axis.markup) setLabel(text, axis.markup);
      else text.text(axis.label ?? "");
    }
    if (title) draw(this.root, "text", { ...centred, x: width / 2, y: -8 }).text(title);
  }

  addTicks(orientation, axis, transform) {
    const group = draw(this.root, "g", { transform }).call(orientation(axis.scale).tickValues(axis.ticks).tickSize(4));
    setAttributes(group, { "font-size": null, "font-family": null }).select(".domain").remove();
    group.selectAll("line").attr("stroke", "#8a939c");
    const texts = group.selectAll("text").attr("fill", ink);
    return texts.each((tick, place, nodes) => axis.setTick(d3.select(nodes[place]), tick));
  }

  // Values far off the plot, infinite ones included, are drawn towards and then clipped.
  pixel(scale, value) {
    const [start, end] = scale.range();
    const at = value === Infinity ? end + 3 * (end - start) : scale(value);
    return Math.round(100 * Math.max(-1e5, Math.min(1e5, Number.isFinite(at) ? at : start + 3 * (start - end)))) / 100;
  }

  // Points are [x, y], and a null in one leaves a gap.
  line(points, style, curve = d3.curveLinear) {
    const path = d3
      .line()
      .curve(curve)
      .defined((point) => !point.includes(null));
    path.x(([x]) => this.pixel(this.x, x)).y(([, y]) => this.pixel(this.y, y));
    return draw(this.marks, "path", { d: path(points), ...lineStyle(style) });
  }

  // Points are [x, low, high].
  band(points, colour, curve = d3.curveLinear) {
    const area = d3
      .area()
      .curve(curve)
      .defined((point) => !point.includes(null))
      .x(([x]) => this.pixel(this.x, x));
    area.y0(([, low]) => this.pixel(this.y, low)).y1(([, , high]) => this.pixel(this.y, high));
    return draw(this.marks, "path", { d: area(points), fill: colour, "fill-opacity": 0.18 });
  }

  level(y, style) {
    return this.line(
      this.x.domain().map((x) => [x, y]),
      style,
    );
  }

  symbol(x, y, style) {
    return drawSymbol(this.marks, this.pixel(this.x, x), this.pixel(this.y, y), style);
  }

  box([x0, x1], [y0, y1], attributes) {
    const [x, y] = [this.x(x0), this.y(y1)];
    return draw(this.marks, "rect", { x, y, width: this.x(x1) - x, height: this.y(y0) - y, ...attributes });
  }

  text(x, y, text, attributes = {}) {
    const place = { x: this.x(x), y: this.y(y), dy: "0.35em", "text-anchor": "middle", "pointer-events": "none" };
    return draw(this.marks, "text", { ...place, ...attributes }).text(text);
  }
}

function lineStyle({ colour = ink, width = 2, dash = null }) {
  return { fill: "none", stroke: colour, "stroke-width": width, "stroke-dasharray": dash, "stroke-linejoin": "round" };
}

function drawSymbol(parent, x, y, { symbol = d3.symbolCircle, size = 45, colour = ink, fill = colour }) {
  const d = d3.symbol().type(symbol).size(size)();
  return draw(parent, "path", { d, transform: `translate(${x},${y})`, fill, stroke: colour });
}

// In one row. An entry is the style of a line or a symbol, with a label.
function addLegend(svg, left, top, entries) {
  for (const entry of entries) {
    if (entry.symbol) drawSymbol(svg, left + 6, top, entry);
    else draw(svg, "line", { x1: left, x2: left + 26, y1: top, y2: top, ...lineStyle(entry) });
    const text = draw(svg, "text", { x: left + (entry.symbol ? 19 : 32), y: top, dy: "0.35em" });
    setLabel(text, entry.label);
    left = Number(text.attr("x")) + text.node().getComputedTextLength() + 18;
  }
}

// `colourOf` takes the values of the axis. Drawn in slices, since not every editor keeps gradients.
function addColourBar(svg, box, axis, colourOf) {
  const bar = new Plot(svg, box, axis, { domain: [0, 1], ticks: [] });
  const slices = 64;
  for (const slice of d3.range(slices)) {
    const ends = [slice, Math.min(slices, slice + 1.5)].map((end) => bar.x.invert((end * box.width) / slices));
    bar.box(ends, [0, 1], { fill: colourOf(bar.x.invert(((slice + 0.5) * box.width) / slices)) });
  }
}
