// The sweep's grid. A place is one solver in one cell, and a position is its place among each axis's labels. The
// solvers are the last axis.

const observed = report.sweep.data === "observations";
const paired = report.solverCount > 1;
const manySolvers = report.solverCount > 2;
const solverAxis = {
  name: "solver",
  axis: report.grid.parameters.filter(({ indices }) => indices).length,
  labels: report.solvers.map(({ name }) => name),
  indices: report.solvers.map(({ number }) => number),
  stride: report.placeStride,
  size: report.solverCount,
};
const cellParameters = report.grid.parameters;
const cellAxes = cellParameters.filter(({ indices }) => indices);
const axes = [...cellAxes, solverAxis];

const solverOf = (number) => report.solvers.find((solver) => solver.number === number);
const placeOf = (cell, solver) => solver * report.placeStride + cell;
const splitPlace = (place) => ({ cell: place % report.placeStride, solver: Math.floor(place / report.placeStride) });

function placeAt(position) {
  return axes.reduce((place, { axis, indices, stride }) => place + indices[position[axis]] * stride, 0);
}

// With -1 along an axis if the page has not that value.
function positionOf(place) {
  return axes.map((axis) => axis.indices.indexOf(Math.floor(place / axis.stride) % axis.size));
}

function isInGrid(cell) {
  return Number.isInteger(cell) && cell < report.placeStride && !positionOf(cell).includes(-1);
}

function movedAlong(position, axis, to) {
  return Object.assign([...position], { [axis]: to });
}

function settingsAt(position, parameters = cellParameters) {
  return parameters.map(({ name, labels, axis }) => `${name}=${labels[position[axis]]}`);
}

function cellText(cell) {
  return `cell ${cell}${cellAxes.length && isInGrid(cell) ? `: ${settingsAt(positionOf(cell)).join(", ")}` : ""}`;
}

// "problem 2: snr_db=15"
function problemText(problem) {
  const settings = problemSettings(problem);
  return `problem ${problem}${settings ? `: ${settings}` : ""}`;
}

function problemSettings(problem) {
  const { settings, budget } = report.ranking[problem];
  const isTold = settings.some((setting) => setting.startsWith("samples="));
  const differs = !isTold && report.ranking.some((other) => other.budget !== budget);
  return [...settings, ...(differs ? [format.counted(budget, "sample")] : [])].join(", ");
}
