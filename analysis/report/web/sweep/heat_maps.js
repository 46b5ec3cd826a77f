// Two measures over any two parameters, with the other axes held at the chosen cell.

// The numeric members of a long axis, such as a Sobol design, place its cells as points. Other axes make tiles.
const mapParameters = report.grid.parameters.filter((parameter) => {
  const isLong = parameter.labels.length > 12;
  const hasNumbers = report.grid.parameters.some(({ axis, numbers }) => axis === parameter.axis && numbers);
  return parameter.labels.length > 1 && (isLong && hasNumbers ? parameter.numbers : parameter.indices);
});

const noValueColour = "#e3e6e9";
const mapWidth = 520;

function speedUpMeasure(column = "speed_up") {
  const ofWork = column !== "speed_up";
  const name = ofWork ? "speed-up in work" : usualCriterion.ratio;
  // One scale for all slices, so that their colours can be compared. A few extremes do not set it.
  const sizes = report.grid.columns[column].values
    .filter((value) => value !== null)
    .map((value) => Math.max(value, 1 / value));
  const typical = d3.quantile(sizes.sort(d3.ascending), 0.9) ?? 2;
  const reach = [2, 4, 9, 25].find((end) => end >= typical) ?? 100;
  const colours = d3.scaleLog([1 / reach, reach], [0.08, 0.92]).clamp(true);
  const ticks = [-1, -0.5, 0, 0.5, 1].map((power) => reach ** power);
  const digits = (value) => d3.format(value >= 100 ? ",.0f" : ".2r")(value);
  const tickLabel = (tick) => `${tick === ticks[0] ? "≤" : tick === reach ? "≥" : ""}${Number(digits(tick))}×`;
  return {
    name,
    caption:
      `The median ${ofWork ? "work to settle" : usualCriterion.cost} ${report.solvers[0]}, over that ${challengerLabel}. ` +
      (ofWork ? "" : "Bold type or a dark ring marks a clear verdict; ") +
      "≥ and ≤ mark a bound, where one median is never; grey, where both are.",
    value: (cell) => cell[column],
    text: (cell) => speedUpText(ofWork ? inWork(cell) : cell, digits),
    isClear: (cell) => !ofWork && cell.verdict !== "unclear",
    colour: (value) => d3.interpolateBrBG(colours(value)),
    axis: {
      label: `${name === "gain" ? "worse" : "slower"}  ←  ${name} ${challengerLabel}  →  ${name === "gain" ? "better" : "faster"}`,
      log: true,
      domain: colours.domain(),
      ticks,
      format: tickLabel,
    },
  };
}

function shareMeasure(outcome, solver, interpolate) {
  const value = (cell) => cell[`${solver.side}_${outcome}_share`];
  // A few diverged trials matter, so that scale is stretched near 0.
  const power = outcome === "diverged" ? 0.5 : 1;
  const ticks = power === 1 ? undefined : [0, 0.01, 0.05, 0.25, 0.5, 1];
  return {
    name: `${outcome} ${solver.label}`,
    caption: `The share of trials that ${outcome} ${solver.label}.`,
    value,
    text: (cell) => (value(cell) === null ? "–" : format.percent(value(cell))),
    isClear: () => false,
    colour: (share) => interpolate(0.03 + 0.89 * share ** power),
    axis: { label: `share ${outcome} ${solver.label}`, domain: [0, 1], power, ticks, format: d3.format(".0%") },
  };
}

// On one logarithmic scale for both solvers. A median that is infinite has no value.
function medianMeasure(criterion, solver) {
  const columnOf = (side) => `${side}_median_${criterion}`;
  const all = sides.flatMap(({ side }) => report.grid.columns[columnOf(side)].values).filter((value) => value > 0);
  const domain = logDomain(all.length ? all : [1]);
  const colours = d3.scaleLog(domain, [0.03, 0.92]).clamp(true);
  const value = (cell) => cell[columnOf(solver.side)];
  const name = `median ${criterion} ${solver.label}`;
  return {
    name,
    caption: `The ${name}. Lower is better, and grey is infinite.`,
    value,
    text: (cell) => (value(cell) === null ? "∞" : d3.format(criterion === "mean_ici" ? ".2~r" : ",.0f")(value(cell))),
    isClear: () => false,
    colour: (median) => d3.interpolateOranges(colours(median)),
    axis: { label: name, log: true, domain },
  };
}

const speedUpMap = paired ? speedUpMeasure() : null;
const sides = [{ side: 0, label: report.solvers[0] }];
if (paired) sides.unshift({ side: 1, label: challengerLabel });
const shareMaps = [
  ["diverged", d3.interpolatePurples],
  ["settled", d3.interpolateBlues],
].flatMap(([outcome, colours]) => sides.map((solver) => shareMeasure(outcome, solver, colours)));
for (const criterion of report.criteria) {
  if (criterion !== "settled_at" && `0_median_${criterion}` in report.grid.columns)
    shareMaps.unshift(...sides.map((solver) => medianMeasure(criterion, solver)));
}
if (paired && report.showsWork) shareMaps.unshift(speedUpMeasure("work_speed_up"));

function mapAxis(parameter) {
  if (!parameter) return { categories: [""] };
  if (!parameter.numbers) return { label: parameter.name, categories: parameter.labels };
  const [low, high] = d3.extent(parameter.numbers);
  const log = low > 0 && d3.median(parameter.numbers) - low < 0.35 * (high - low);
  return { label: parameter.name, log, domain: (log ? logDomain : linearDomain)(parameter.numbers), tickWidth: 52 };
}

// Every position that differs from the chosen one only along the drawn parameters.
function slicePositions(position, drawn) {
  let positions = [position];
  for (const axis of new Set(drawn.map((parameter) => parameter.axis))) {
    positions = positions.flatMap((base) =>
      axes[axis].labels.map((_, place) => Object.assign([...base], { [axis]: place })),
    );
  }
  return positions;
}

function cellTooltip(position, cell) {
  const lines = cell?.trials
    ? [
        ...(paired ? [verdictText(cell), `${criteria[cell.measure].ratio}: ${speedUpWithLimits(cell)}`] : []),
        ...shareMaps.map((map) => `${map.name}: ${map.text(cell)}`),
      ]
    : [cell ? "no trials yet" : "excluded"];
  return [...settingsAt(position), "", ...lines].join("\n");
}

function drawTile(plot, x, y, cell, colour, measure) {
  const [width, height] = [plot.x(1) - plot.x(0), plot.y(0) - plot.y(1)];
  const edges = Math.min(width, height) > 8 ? { stroke: "white" } : { "shape-rendering": "crispEdges" };
  const tile = plot.box([x - 0.5, x + 0.5], [y - 0.5, y + 0.5], { fill: colour, ...edges });
  if (!cell) return tile;
  const fill = d3.lab(colour).l < 55 ? "white" : ink;
  if (width >= 40 && height >= 16) {
    const weight = measure.isClear(cell) ? "bold" : null;
    plot.text(x, y, cell.trials ? measure.text(cell) : "…", {
      fill,
      "font-weight": weight,
      "font-size": width < 52 ? 10 : null,
    });
  }
  if (cell.flag !== "none") {
    const size = Math.min(9, width / 2, height / 2);
    draw(plot.marks, "path", { d: `M${plot.x(x + 0.5) - 1},${plot.y(y + 0.5) + 1}v${size}l${-size},${-size}z`, fill });
  }
  return tile;
}

function drawHeatMap(parent, name, measure, view, choose) {
  const drawn = [view.across, view.up].filter(Boolean);
  const [x, y] = [view.across, view.up].map(mapAxis);
  const asTiles = x.categories && y.categories;
  const left = Math.max(tickWidth(y) + 22, 56);
  const box = {
    left,
    top: 8,
    width: mapWidth - left - 20,
    height: y.categories ? Math.min(320, 56 * y.categories.length) : 320,
  };
  const barTop = box.top + box.height + tickHeight(x, box.width) + 36;
  const positions = slicePositions(view.position, drawn);
  const held = settingsAt(
    view.position,
    axes.filter(({ axis }) => drawn.every((parameter) => parameter.axis !== axis)),
  );
  const flagged = asTiles && positions.some((position) => (cellAt(position)?.flag ?? "none") !== "none");
  const caption = [
    measure.caption,
    flagged ? "A corner marks a cell that theory flags." : "",
    held.length ? `At ${held.join(", ")}.` : "",
  ];
  const svg = addFigure(parent, name, mapWidth, barTop + 58, caption.filter(Boolean).join(" "));
  const plot = new Plot(svg, box, x, y);
  addColourBar(svg, { ...box, top: barTop, height: 10 }, measure.axis, measure.colour);

  const pointAt = (position) =>
    [view.across, view.up].map((parameter) =>
      parameter ? (parameter.numbers?.[position[parameter.axis]] ?? position[parameter.axis]) : 0,
    );
  const size = Math.max(8, Math.min(90, 30000 / positions.length));
  for (const position of positions) {
    const cell = cellAt(position);
    if (!cell && !asTiles) continue;
    const colour = !cell?.trials
      ? "white"
      : measure.value(cell) === null
        ? noValueColour
        : measure.colour(measure.value(cell));
    const mark = asTiles
      ? drawTile(plot, ...pointAt(position), cell, colour, measure)
      : plot
          .symbol(...pointAt(position), { size, fill: colour, colour: measure.isClear(cell) ? ink : "#b6bec7" })
          .attr("stroke-width", 0.6);
    mark.attr("class", "clickable").on("click", () => choose({ position }));
    mark.on("mouseenter", () =>
      mark
        .selectAll("title")
        .data([cellTooltip(position, cell)])
        .join("title")
        .text(String),
    );
  }
  const [atX, atY] = pointAt(view.position);
  const cursor = asTiles
    ? plot.box([atX - 0.5, atX + 0.5], [atY - 0.5, atY + 0.5], { fill: "none", stroke: ink })
    : plot.symbol(atX, atY, { size: size + 120, fill: "none" });
  cursor.attr("stroke-width", 2).attr("class", "screen-only");
}

function drawHeatMaps(parent, view, choose) {
  const row = parent.append("div").attr("class", "row");
  if (paired) drawHeatMap(row, "speed-up", speedUpMap, view, choose);
  drawHeatMap(row, "share", view.shareMap, view, choose);
}

// The controls are made once, so that they keep the keyboard's focus when the maps are drawn again.
function addHeatMapControls(parent, view, choose) {
  const controls = parent.append("div").attr("class", "controls");
  const names = mapParameters.map(({ name }) => name);
  const selects = {};
  const addSide = (side, other) => {
    selects[side] = addChoice(controls, side, names, mapParameters.indexOf(view[side]), (place) => {
      const swapped = mapParameters[place] === view[other] ? { [other]: view[side] } : {};
      choose({ [side]: mapParameters[place], ...swapped });
      selects[other].property("selectedIndex", mapParameters.indexOf(view[other]));
    });
  };
  if (view.up) {
    addSide("across", "up");
    addSide("up", "across");
  }
  addChoice(
    controls,
    paired ? "second map" : "map",
    shareMaps.map(({ name }) => name),
    0,
    (place) => choose({ shareMap: shareMaps[place] }),
  );
  addNote(controls, "Click a cell to choose it.", "quiet").style("font-size", "13px");
}
