// The sweep's cells. A cell has the summary's columns as properties; a position is its place among each axis's labels.
// The last axis is that of the challengers, so a cell here is one challenger against the baseline, or a solver alone.

const observed = report.sweep.data === "observations";
const axes = report.grid.parameters.filter((parameter) => parameter.indices);
const solverAxis = axes.at(-1);
const paired = report.solvers.length > 1;
const rowOfPlace = new Map(report.grid.columns.place.values.map((place, row) => [place, row]));
const challengerLabel = solverAxis.indices.length > 1 ? "with the challenger" : report.solvers[solverAxis.indices[0]];

// What a cell's verdict goes by.
const criteria = {
  settled_at: { title: "How soon trials settle", ratio: "speed-up", cost: "time to settle" },
  time_to_recover: { title: "How soon trials recover from the jump", ratio: "speed-up", cost: "time to recover" },
  mean_ici: { title: "How low the ICI stays", ratio: "gain", cost: "mean_ici" },
};
const usualCriterion =
  report.criteria.length > 1
    ? { title: "How the trials fare", ratio: "gain", cost: `of each cell's measure (${report.criteria.join(" or ")})` }
    : criteria[report.criteria[0] ?? "settled_at"];

// Those in view: the baseline and the challenger.
let solvers = [];
function showSolversAt(position) {
  const challenger = { label: report.solvers[solverAxis.indices[position.at(-1)]], colour: palette[1] };
  solvers = paired ? [{ label: report.solvers[0], colour: palette[0], dash: "7 3" }, challenger] : [challenger];
}

function placeAt(position) {
  return axes.reduce((place, { axis, indices, stride }) => place + indices[position[axis]] * stride, 0);
}

function cellNumberAt(position) {
  return placeAt(position) % solverAxis.stride;
}

function positionOf(place) {
  return axes.map((axis) => axis.indices.indexOf(Math.floor(place / axis.stride) % axis.size));
}

// Null if the sweep excludes it.
function cellAt(position) {
  const row = rowOfPlace.get(placeAt(position));
  if (row === undefined) return null;
  const cell = {};
  for (const [name, { values, words }] of Object.entries(report.grid.columns)) {
    cell[name] = words ? words[values[row]] : values[row];
  }
  return cell;
}

// Null if the page had no room for them.
function tracesOf(cell) {
  const { cells, parts } = report.traces;
  const entry = cells[cell.place];
  if (!entry) return null;
  const lookUp = (part) => (part === null ? {} : parts[part]);
  return { ...entry, solvers: entry.solvers.map(lookUp), theory: entry.theory.map(lookUp) };
}

function settingsAt(position, parameters = report.grid.parameters) {
  return parameters.filter(isShown).map(({ name, labels, axis }) => `${name}=${labels[position[axis]]}`);
}

function isShown(parameter) {
  return parameter !== solverAxis || solverAxis.size > 2;
}

// The cell, with its speed-up in work in the place of that in samples.
function inWork(cell) {
  const ends = ["", "_low", "_high", "_kind"];
  return { ...cell, ...Object.fromEntries(ends.map((end) => [`speed_up${end}`, cell[`work_speed_up${end}`]])) };
}

function speedUpText(cell, digits = format.short) {
  if (cell.speed_up === null) return "–";
  return `${{ at_least: "≥", at_most: "≤" }[cell.speed_up_kind] ?? ""}${digits(cell.speed_up)}×`;
}

function speedUpWithLimits(cell) {
  if (cell.speed_up === null) return cell.measure === "mean_ici" ? "none" : "none: neither median trial settles";
  const [low, high] = [cell.speed_up_low, cell.speed_up_high].map((limit) => limit && format.short(limit));
  const limits = low && high ? `${low} to ${high}` : low ? `above ${low}` : high && `below ${high}`;
  return speedUpText(cell) + (limits ? ` (${limits})` : "");
}

function verdictText(cell) {
  return cell.unclear_because ? `${cell.verdict}: ${cell.unclear_because}` : cell.verdict;
}

function iterationAxis(view, first = 1) {
  const last = Math.max(view.lastIteration, 2);
  return { label: "iteration", log: view.logIterations, domain: [view.logIterations ? first : 0, last] };
}

// [iteration, a value from each series] for each checkpoint that the axis can show.
function alongCheckpoints(view, ...series) {
  const points = report.traces.checkpoints.map((updates, at) => [updates, ...series.map((values) => values[at])]);
  return points.slice(0, series[0].length).filter(([updates]) => updates > 0 || !view.logIterations);
}
