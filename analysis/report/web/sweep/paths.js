// One trial's W beside what theory expects of it. A path is [row][column][checkpoint], with nulls once it diverges.

const pathTrials = d3.range(Math.max(1, report.traces.pathTrials));

// The chosen trial of each solver, as its style with a `path`; and the theory of the first that has any.
function trialIn(scene) {
  const lines = scene.solvers.map((solver) => ({ ...solver, width: 1.6, path: solver.paths[view.trial] }));
  const described = scene.solvers.find(({ theory }) => theory[view.trial] !== null);
  const theory = described ? report.traces.theories[described.theory[view.trial]] : {};
  const label = `mean flow${manySolvers ? ` ${described?.label}` : ""}`;
  const flow = theory.flow ? [{ label, width: 1.2, dash: "2 3", step: described.step, path: theory.flow }] : [];
  return { lines, withFlow: [...lines, ...flow], theory };
}

// The values that must be in view. A diverging path is let off the plot early, so that it does not flatten the others.
function pathRange({ withFlow }) {
  const all = withFlow.map(({ path }) => path.flat(2));
  const starts = withFlow[0].path.flat().map((entry) => entry[0]);
  const limit = 2.5 * d3.max([...all.filter((values) => !values.includes(null)), starts].flat(), Math.abs);
  return all.flat().filter((value) => value !== null && Math.abs(value) <= limit);
}

function meanFlowText({ flow }) {
  if (flow) return "The mean flow is the path with no noise and no kicks, which can rest on a saddle for ever.";
  if (report.sweep.data) return "Recordings have no mean flow to compare with.";
  return (
    "The mean flow is left out where the theory does not give it, above 16 sources, and where a report has too many " +
    "cells to follow it in each."
  );
}

function drawEntries(parent, scene, trial) {
  const size = trial.lines[0].path.length;
  const caption =
    `The entries of W in trial ${view.trial}, at the recorded iterations. ${meanFlowText(trial.theory)}` +
    (size < scene.dimension ? ` Only the top left ${size} × ${size} of W is drawn.` : "");
  const figure = scene.addFigure(parent, "paths", 1032, caption, trial.withFlow);
  figure.setSubject(`Trial ${view.trial} of ${subjectText()}`);
  const domain = linearDomain(pathRange(trial));
  const columns = figure.width >= 190 * size ? size : size > 2 ? 2 : 1;
  const entries = d3.cross(d3.range(size), d3.range(size));
  figure.addPanels(entries, columns, ([row, column], place, isLowest) => {
    const x = { ...scene.timeAxis(), ...(isLowest ? {} : { label: "" }), overhang: 16 };
    const y = { markup: `W_{${row + 1}${column + 1}}`, domain, room: 54 };
    const plot = figure.addPlot(x, y, size === 2 ? 170 : 120, place);
    for (const line of trial.withFlow) plot.line(scene.alongCheckpoints(line, line.path[row][column]), line);
  });
}

function drawPlane(parent, scene, trial) {
  const equilibria = trial.theory.equilibria ?? [];
  const stable = { label: "stable equilibrium", symbol: d3.symbolCircle, size: 60 };
  const unstable = { label: "unstable", symbol: d3.symbolDiamond, size: 50, fill: "white" };
  const separating = { label: "separating", symbol: d3.symbolCircle, size: 190, colour: palette[2], fill: "none" };
  const start = { label: "start", symbol: d3.symbolSquare, size: 40, colour: grey };
  const among = equilibria.length ? ", among the rows of the mean flow's equilibria" : "";
  const caption = `The two rows of W in trial ${view.trial} as points in the plane${among}.`;
  const figure = scene.addFigure(parent, "plane", 488, caption, trial.withFlow);
  figure.setSubject(`Trial ${view.trial} of ${subjectText()}`);
  figure.addLegend(equilibria.length ? [start, stable, unstable, separating] : [start]);
  const reach = 1.1 * d3.max([...pathRange(trial), ...equilibria.flatMap((row) => row.slice(0, 2))], Math.abs);
  const axis = (column) => ({ markup: `W_{i${column}}`, domain: [-reach, reach], room: 66, overhang: 22 });
  const plot = figure.addPlot(axis(1), axis(2), figure.width - 88);
  for (const row of [0, 1]) {
    for (const line of trial.withFlow) plot.line(d3.zip(...line.path[row]), line);
    if (report.traces.checkpoints[0] === 0) plot.symbol(...d3.zip(...trial.lines[0].path[row])[0], start);
  }
  for (const [x, y, separates, isStable] of equilibria) {
    plot.symbol(x, y, isStable ? stable : unstable);
    if (separates) plot.symbol(x, y, separating);
  }
}

function drawContrast(parent, scene, contrast) {
  const caption =
    "Under whiteness, only the angle θ between outputs and sources is free. The solver climbs the contrast J, " +
    "and the sources are separated at multiples of 90°.";
  const x = { label: "θ", domain: [0, 180], ticks: d3.range(0, 181, 45), format: (degrees) => `${degrees}°` };
  const y = { label: "J(θ)", domain: linearDomain(contrast), room: 76 };
  const points = contrast.map((value, step) => [(180 * step) / (contrast.length - 1), value]);
  scene.addFigure(parent, "contrast", 520, caption, []).addPlot(x, y, 250).line(points, { colour: palette[2] });
}

function noteDivergence(parent, { lines }) {
  const clauses = lines.flatMap(({ label, path }) => {
    const end = report.traces.checkpoints[path[0][0].indexOf(null)];
    return end ? [`by iteration ${format.count(end)} ${label}`] : [];
  });
  if (clauses.length) addNote(parent, `This trial diverged ${clauses.join(", and ")}.`, "quiet");
}

function drawPaths(parent, scene) {
  const trial = trialIn(scene);
  const options = pathTrials.map((number) => [number, String(number)]);
  if (options.length > 1) addViewChoice(addBox(parent, "controls"), "trial", "trial", options);
  const recorded = trial.lines.every(({ path }) => path && (path[0][0][0] ?? null) !== null);
  if (recorded) {
    noteDivergence(parent, trial);
    drawEntries(parent, scene, trial);
  } else {
    addNote(parent, "The results hold no path of W for this trial: see the sweep's record key, or icasweep replay.");
  }
  const row = addBox(parent, "row");
  if (recorded && scene.dimension === 2) drawPlane(row, scene, trial);
  if (trial.theory.contrast) drawContrast(row, scene, trial.theory.contrast);
}
