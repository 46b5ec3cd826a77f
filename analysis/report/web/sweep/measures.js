// What maps and effects can show: a ratio between the two solvers, or a measure of one of them.

const noValueColour = "#c8ced4";
const triangleDown = {
  draw(context, size) {
    const side = Math.sqrt(size / Math.sqrt(27));
    context.moveTo(0, 2 * side);
    context.lineTo(-Math.sqrt(3) * side, -side);
    context.lineTo(Math.sqrt(3) * side, -side);
    context.closePath();
  },
};
// The true ratio may lie anywhere beyond a bound, so a bound has no place on a scale of colours.
const boundLooks = {
  at_least: { colour: palette[5], symbol: d3.symbolTriangle, meaning: "≥ only a lower bound" },
  at_most: { colour: palette[3], symbol: triangleDown, meaning: "≤ only an upper bound" },
};

// A colouring is {axis, colour}. One serves every slice of the grid, so that their colours can be compared.
function shareColouring(interpolate, power = 1) {
  const ticks = power === 1 ? undefined : [0, 0.05, 0.25, 0.5, 1];
  const axis = { domain: [0, 1], power, ticks, format: d3.format(".0%") };
  return { axis, colour: (share) => interpolate(0.03 + 0.89 * Math.max(share, 0) ** power) };
}

function costColouring(values) {
  const domain = logDomain(values.filter((value) => value > 0));
  const shade = d3.scaleLog(domain, [0.03, 0.92]).clamp(true);
  return { axis: { log: true, domain }, colour: (cost) => d3.interpolateOranges(shade(Math.max(cost, domain[0]))) };
}

// A failing run can be worse by any amount, which would give all the good ones one colour.
function meritColouring(values) {
  const floor = d3.max(values) - 4 * (d3.max(values) - d3.median(values) || Infinity);
  const domain = linearDomain(values.map((value) => Math.max(value, floor)));
  const shade = d3.scaleLinear(domain, [0.03, 0.92]).clamp(true);
  return { axis: { domain }, colour: (merit) => d3.interpolateGreens(shade(merit)) };
}

// A few extremes do not set its reach.
function ratioColouring(ratios) {
  const sizes = ratios.map((ratio) => Math.max(ratio, 1 / ratio));
  const typical = d3.quantile(sizes.sort(d3.ascending), 0.9) ?? 2;
  const reach = [2, 4, 9, 25].find((end) => end >= typical) ?? 100;
  const shade = d3.scaleLog([1 / reach, reach], [0.08, 0.92]).clamp(true);
  const ticks = [-1, -0.5, 0, 0.5, 1].map((power) => reach ** power);
  const tickText = (tick) => `${d3.format(".2~r")(tick)}×`;
  const axis = { log: true, domain: shade.domain(), ticks, format: tickText };
  return { axis, colour: (ratio) => d3.interpolateBrBG(shade(ratio)) };
}

// For each kind in run_measures.hpp. `absent` is what null stands for.
const costKind = { colouring: costColouring, log: true, advice: "Lower is better." };
const measureKinds = {
  share: { text: format.percent, absent: "–", colouring: () => shareColouring(d3.interpolateBlues) },
  time: { ...costKind, text: format.count, absent: "never" },
  work: { ...costKind, text: format.count, absent: "never" },
  error: { ...costKind, text: format.short, absent: "∞" },
  merit: { text: d3.format(".4f"), absent: "−∞", colouring: meritColouring, advice: "Higher is better." },
  agreement: {
    text: d3.format(".2f"),
    absent: "–",
    colouring: () => ({ ...shareColouring(d3.interpolateGreens), axis: { domain: [0, 1] } }),
    advice: "It is near 1 if every trial finds the same components.",
  },
};

const runMeasures = report.measures.map(({ column, kind }) => {
  const { text, absent, colouring, log = false, advice = "" } = measureKinds[kind];
  const name = column
    .replace(/^(.*)_share$/, "share $1")
    .replace(/^median_/, "median ")
    .replace(/_samples$/, " in samples");
  const values = report.grid.runs[column].values.filter((value) => value !== null);
  // A few diverged trials matter, so that scale is stretched near 0.
  const { axis, colour } = column === "diverged_share" ? shareColouring(d3.interpolatePurples, 0.5) : colouring(values);
  const valueText = (value) => (value === null ? absent : text(value));
  const lookOf = (run) =>
    run[column] === null
      ? { colour: noValueColour, text: absent, meaning: kind === "agreement" ? "unknown" : absent }
      : { colour: colour(run[column]), text: text(run[column]) };
  return { column, kind, name, log, advice, axis, colour, valueText, lookOf };
});

// Its colours suit these pairs.
function ratioMeasure(column, pairs, name) {
  const ratios = pairs.filter((pair) => pair[`${column}_kind`] === "estimate").map((pair) => pair[column]);
  const { axis, colour } = ratioColouring(ratios);
  const lookOf = (pair) => ({
    text: ratioText(pair, column),
    verdict: column === "speed_up" ? pair.verdict : undefined,
    ...(pair[column] === null
      ? { colour: noValueColour, meaning: "no ratio" }
      : (boundLooks[pair[`${column}_kind`]] ?? { colour: colour(pair[column]) })),
  });
  return { column, kind: "ratio", name, log: true, axis, colour, lookOf };
}

const ratioMeasures = [
  ...(paired ? [ratioMeasure("speed_up", cellPairs.all, usualCriterion.ratio)] : []),
  ...(showsWork ? [ratioMeasure("work_speed_up", cellPairs.all, "speed-up in work")] : []),
];

// A measure together with whose it is, under the key by which the address knows it.
function measureChoices(owners) {
  const prefixes = { challenger: "", baseline: "baseline_", all: "all_" };
  const ofRuns = d3.cross(runMeasures, owners, (measure, whose) => {
    return { ...measure, whose, key: prefixes[whose] + measure.column };
  });
  return [...ratioMeasures.map((measure) => ({ ...measure, whose: "challenger", key: measure.column })), ...ofRuns];
}

// "share settled with adam"; or with the solver's role, where that says more than its name.
function measureTitle({ name, whose }, { byRole = false } = {}) {
  if (whose === "all") return `${name} over all solvers`;
  if (byRole && manySolvers) return `${name} (${whose})`;
  return `${name} ${solverOf(whose === "baseline" ? view.baseline : view.solver).phrase}`;
}

function addMeasureChoice(parent, key, name, choices) {
  const options = choices.map((measure) => [measure.key, measureTitle(measure, { byRole: true })]);
  addViewChoice(parent, key, name, options);
}
