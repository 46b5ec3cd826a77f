// How the chosen pair's trials settle: the share settled, and the measure that the threshold bounds.

const curveHeight = 290;
const shareWords = {
  settled_at: ["that are separated from each time to the end", "settled"],
  time_to_recover: ["that are separated from so long after the jump to the end", "recovered"],
  mean_ici: ["whose mean ICI over the second half of the run is below each value", "below"],
};

// [value, share, low, high] at each step of a solver's curve, with times as the axis has them.
function curveSteps({ curve, step }, measure) {
  return curve.map(([value, ...share]) => [measure === "mean_ici" ? value : value * step, ...share]);
}

function criterionAxis(scene) {
  const { measure } = scene.pair;
  const values = scene.solvers.flatMap((solver) => curveSteps(solver, measure).map(([value]) => value));
  if (measure === "mean_ici")
    return { label: "mean_ici", log: true, domain: logDomain([scene.threshold, ...values.filter((ici) => ici > 0)]) };
  const axis = scene.timeAxis(10 ** Math.floor(Math.log10(Math.max(1, Math.min(d3.min(values) ?? 1, scene.end / 10)))));
  if (measure === "settled_at") return axis;
  return { ...axis, label: `${scene.inIterations ? "iterations" : "samples"} since the jump` };
}

function drawSettled(parent, scene) {
  const { measure } = scene.pair;
  const x = criterionAxis(scene);
  const [which, outcome] = shareWords[measure];
  const caption =
    `The share of trials ${which}, with 95% intervals. ` + "Trials that diverge or never settle stay in the count.";
  const y = { label: `share of trials ${outcome}`, domain: [0, 1], format: d3.format(".0%") };
  const plot = scene.addFigure(parent, "settled", 600, caption).addPlot(x, y, curveHeight);
  const [start, end] = x.domain;
  for (const solver of scene.solvers) {
    const { shareIfNone, inCurve, iterations, beforeJump, step } = solver;
    const none = [0, 0, shareIfNone];
    const steps = curveSteps(solver, measure).map(([value, ...share]) => [Math.max(value, start), ...share]);
    const points = [[start, ...none], [steps[0]?.[0] ?? start, ...none], ...steps];
    const last = { settled_at: iterations * step, time_to_recover: (iterations - beforeJump) * step, mean_ici: end };
    points.push([Math.max(last[measure], start), ...points.at(-1).slice(1)]);
    // A thinned curve has lost its steps, and straight lines are then nearer the truth.
    const shape = inCurve <= report.curvePoints ? d3.curveStepAfter : d3.curveLinear;
    const limits = points.map(([value, , low, high]) => [value, low, high]);
    plot.band(limits, solver.colour, shape);
    plot.line(points, solver, shape);
  }
  if (scene.solvers.every(({ curve }) => curve.length === 0)) {
    const text = measure === "mean_ici" ? "Every trial diverged" : `No trial ${outcome}`;
    plot.text(plot.x.invert(plot.width / 2), 0.5, text, { "font-size": 15 });
  }
}

// Each solver's trace of this name. A null in it stands for `worst`.
function drawBands(plot, scene, name, worst) {
  const along = (solver, ...levels) =>
    scene.alongCheckpoints(solver, ...levels.map((level) => solver[name][level].map((value) => value ?? worst)));
  for (const solver of scene.solvers) plot.band(along(solver, "low", "high"), solver.colour);
  for (const solver of scene.solvers) plot.line(along(solver, "median"), solver);
}

function drawErrorBands(parent, scene, { name, label, width }) {
  const bands = scene.solvers.map((solver) => solver[name]);
  if (bands.includes(null))
    return addNote(parent, `The results hold no trace of ${label} for this cell: see the sweep's record key.`);
  const values = bands.flatMap(({ low, high }) => [...low, ...high]).filter((error) => error > 0);
  const floor = scene.threshold * 1e-9;
  const domain = logDomain([scene.threshold, ...values.map((error) => Math.max(error, floor))]);
  const threshold = { label: "threshold", width: 1, dash: "2 3" };
  const trials = d3.min(bands, (band) => band.trials);
  const caption =
    `The median of ${format.counted(trials, "recorded trial")}, and the band from 10% to 90% of them. ` +
    "A diverged trial counts as infinite, so a line or band that leaves by the top has diverged." +
    (scene.jump > 0 ? " The upright line marks the jump." : "");
  const figure = scene.addFigure(parent, name, width, caption, [...scene.solvers, threshold]);
  const plot = figure.addPlot(scene.timeAxis(), { label, log: true, domain }, curveHeight);
  plot.level(scene.threshold, threshold);
  if (scene.jump > 0) plot.line(d3.cross([scene.jump], domain), { width: 1, colour: grey });
  drawBands(plot, scene, name, Infinity);
}

function drawIci(parent, scene) {
  drawErrorBands(parent, scene, { name: "ici", label: "ICI", width: 800 });
}
