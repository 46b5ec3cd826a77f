// A map of spots: tiles between two axes of categories, or points. A spot is {x, y, describe, pick}, with its look:
//
//   colour, text      a spot with no colour is blank
//   meaning, symbol   of a colour that is not on the scale, and the shape of such a point
//   verdict           if it has one
//   isFlagged, isChosen

// A symbol of strokes, each from one point to another of the square from -1 to 1.
function strokeSymbol(...strokes) {
  const drawStrokes = (context, size) => {
    const half = Math.sqrt(size) / 2;
    for (const [x0, y0, x1, y1] of strokes) {
      context.moveTo(x0 * half, y0 * half);
      context.lineTo(x1 * half, y1 * half);
    }
  };
  return { draw: drawStrokes };
}

// An unclear verdict has no mark.
const verdictSymbols = {
  helps: strokeSymbol([-1, 0, -0.3, 0.8], [-0.3, 0.8, 1, -0.9]),
  harms: strokeSymbol([-0.8, -0.8, 0.8, 0.8], [-0.8, 0.8, 0.8, -0.8]),
  "no effect": d3.symbolCircle,
};

const inkOn = (colour = "white") => (d3.lab(colour).l < 56 ? "white" : ink);

function verdictStyle(verdict, side, colour = ink) {
  const size = (verdict === "no effect" ? 0.5 : 1) * side ** 2;
  return {
    label: verdict,
    symbol: verdictSymbols[verdict],
    size,
    colour,
    fill: "none",
    width: Math.min(1.3, side / 3),
  };
}

// At a pixel, and `side` pixels across.
function drawVerdict(plot, { verdict, colour }, x, y, side) {
  if (!(verdict in verdictSymbols)) return;
  const mark = drawSymbol(plot.marks, x, y, verdictStyle(verdict, side, inkOn(colour)));
  setAttributes(mark, { "data-verdict": verdict, "pointer-events": "none" });
}

function drawTiles(plot, spots) {
  const [width, height] = [plot.x(1) - plot.x(0), plot.y(0) - plot.y(1)];
  const side = Math.min(width, height);
  const edges = side > 8 ? { stroke: "white" } : { "shape-rendering": "crispEdges" };
  const tileAt = ({ x, y }, attributes) => plot.box([x - 0.5, x + 0.5], [y - 0.5, y + 0.5], attributes);
  const tiles = spots.map((spot) => tileAt(spot, { fill: spot.colour ?? "white", ...edges }));
  // Beside a text, the verdict needs room of its own.
  const indent = spots.some(({ verdict }) => verdict in verdictSymbols) ? 9 : 0;
  const hasText = height >= 16 && spots.every(({ text = "" }) => (textWidth(text) * 11) / 12 + indent + 4 < width);
  for (const spot of spots) {
    const [x, y, fill] = [plot.x(spot.x), plot.y(spot.y), inkOn(spot.colour)];
    const font = { "font-size": width < 76 ? 11 : null, dx: indent / 2 };
    if (hasText && spot.text) plot.text(spot.x, spot.y, spot.text, { fill, ...font });
    drawVerdict(plot, spot, hasText ? x - width / 2 + 6.5 : x, y, Math.max(1.5, Math.min(7, 0.7 * side)));
    const corner = Math.min(9, side / 2);
    const d = `M${x + width / 2},${y - height / 2}v${corner}l${-corner},${-corner}z`;
    if (spot.isFlagged) draw(plot.marks, "path", { d, fill, "pointer-events": "none" });
  }
  for (const spot of spots.filter(({ isChosen }) => isChosen))
    tileAt(spot, { fill: "none", stroke: ink, "stroke-width": 2, class: "screen-only" });
  return tiles;
}

function drawPoints(plot, spots) {
  const size = Math.max(20, Math.min(120, (plot.width * 90) / spots.length));
  const points = spots.map((spot) => {
    const { x, y, colour = "white", symbol } = spot;
    const point = plot.symbol(x, y, { symbol, size, fill: colour, colour: grey, width: 0.5 });
    drawVerdict(plot, spot, plot.x(x), plot.y(y), 0.6 * Math.sqrt(size));
    return point;
  });
  for (const { x, y } of spots.filter(({ isChosen }) => isChosen))
    plot.symbol(x, y, { size: 2 * size + 160, fill: "none", width: 2 }).attr("class", "screen-only");
  return points;
}

// It names the marks that this map has, and no others.
function mapLegend(spots, asPoints) {
  const verdicts = Object.keys(verdictSymbols).filter((name) => spots.some(({ verdict }) => verdict === name));
  const offScale = new Map(spots.filter(({ meaning }) => meaning).map((spot) => [spot.meaning, spot]));
  const colours = [...offScale].sort().map(([label, { colour, symbol = d3.symbolCircle }]) => {
    return { label, symbol: asPoints ? symbol : d3.symbolSquare, size: 90, colour };
  });
  return [...verdicts.map((verdict) => verdictStyle(verdict, 8)), ...colours];
}

// `scale` is a colouring, with the `label` of its bar.
function drawMap(parent, name, { x, y, spots, scale, asPoints = false, tileHeight = 56, ...options }) {
  const flagged = !asPoints && spots.some(({ isFlagged }) => isFlagged);
  const caption = options.caption + (flagged ? " A corner marks a cell that theory flags." : "");
  const figure = new Figure(parent, name, { width: 504, ...options, caption });
  const rows = y.categories?.length ?? Infinity;
  // Numbers can be read off a few ticks, but each name needs its own.
  const needsEveryTick = rows <= 64 && !areNumbers(y.categories);
  const height = Math.min(tileHeight * rows, Math.max(320, needsEveryTick ? 13 * rows : 0));
  const plot = figure.addPlot({ ...x, overhang: x.categories ? 8 : undefined }, y, asPoints ? 320 : height);
  const shapes = (asPoints ? drawPoints : drawTiles)(plot, spots);
  shapes.forEach((shape, at) => shape.datum(spots[at]).classed("clickable", Boolean(spots[at].pick)));
  const spotInUse = () => d3.select(d3.event.target).filter(".clickable");
  plot.marks.on("click", () => spotInUse().each(({ pick }) => pick()));
  plot.marks.on("mouseover", () => {
    const title = spotInUse()
      .selectAll("title")
      .data((spot) => [spot])
      .join("title");
    title.text(({ describe }) => describe().join("\n"));
  });
  figure.addColourBar({ ...scale.axis, label: scale.label }, scale.colour);
  const legend = mapLegend(spots, asPoints);
  if (legend.length) figure.addLegend(legend);
}
