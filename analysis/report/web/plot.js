// A thin layer over D3: a frame between two axes, and marks that are given in the data's own units.

class Plot {
  static count = 0;

  // Ticks and labels lie outside the frame.
  constructor(svg, frame, across, up) {
    const { left, top, width, height } = frame;
    Object.assign(this, frame, { x: across.span([0, width]), y: up.span([height, 0]) });
    this.root = draw(svg, "g", { transform: `translate(${left},${top})` });

    const grid = draw(this.root, "g", { stroke: "#e8ebee" });
    const gridLines = (axis) => (axis.categories ? [] : axis.ticks.map(axis.scale));
    for (const at of gridLines(across)) draw(grid, "line", { x1: at, x2: at, y2: height });
    for (const at of gridLines(up)) draw(grid, "line", { y1: at, y2: at, x2: width });
    const clip = `clip-${Plot.count++}`;
    draw(draw(this.root, "clipPath", { id: clip }), "rect", { y: -1.5, width, height: height + 3 });
    draw(this.root, "rect", { width, height, fill: "none", stroke: grey });
    this.marks = draw(this.root, "g", { "clip-path": `url(#${clip})` });
    up.drawBeside(this.root, frame);
    this.bottom = top + height + across.drawBelow(this.root, frame);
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
