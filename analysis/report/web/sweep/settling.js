// How one cell's trials settle: the share settled, and the measure that the threshold bounds.

function addCurveFigure(parent, name, width, caption, x, y, legend) {
  const box = { left: 66, top: 34, width: width - 92, height: 290 };
  const svg = addFigure(parent, name, width, box.top + box.height + 46, caption);
  addLegend(svg, box.left, 15, legend);
  return new Plot(svg, box, x, y);
}

const shareWords = {
  settled_at: ["that are separated from each iteration to the end", "settled"],
  time_to_recover: ["that are separated from so many iterations after the jump to the end", "recovered"],
  mean_ici: ["whose mean ICI over the second half of the run is below each value", "below"],
};

function criterionAxis(cell, traces, view) {
  const values = traces.solvers.flatMap(({ curve }) => curve.map(([value]) => value));
  if (cell.measure === "mean_ici")
    return { label: "mean_ici", log: true, domain: logDomain([traces.threshold, ...values.filter((ici) => ici > 0)]) };
  const first = 10 ** Math.floor(Math.log10(Math.max(1, Math.min(d3.min(values) ?? 1, view.lastIteration / 10))));
  const label = cell.measure === "settled_at" ? "iteration" : "iterations since the jump";
  return { ...iterationAxis(view, first), label };
}

function drawSettled(parent, cell, traces, view) {
  const x = criterionAxis(cell, traces, view);
  const [which, outcome] = shareWords[cell.measure];
  const caption =
    `The share of trials ${which}, with 95% intervals. Trials that diverge or never settle stay in the count.` +
    (new Set(traces.solvers.map(({ batchSize }) => batchSize)).size > 1
      ? ` Their iterations take ${traces.solvers.map(({ batchSize }) => format.count(batchSize)).join(" and ")} samples.`
      : "");
  const y = { label: `share of trials ${outcome}`, domain: [0, 1], format: d3.format(".0%") };
  const plot = addCurveFigure(parent, "settled", 600, caption, x, y, solvers);
  const [start, end] = x.domain;
  solvers.forEach((solver, index) => {
    // A point is [value, share, low, high].
    const { curve, shareIfNone, inCurve, iterations, beforeJump } = traces.solvers[index];
    const none = [0, 0, shareIfNone];
    const steps = curve.map(([value, ...share]) => [Math.max(value, start), ...share]);
    const points = [[start, ...none], [steps[0]?.[0] ?? start, ...none], ...steps];
    const last = { settled_at: iterations, time_to_recover: iterations - beforeJump, mean_ici: end }[cell.measure];
    points.push([Math.max(last, start), ...points.at(-1).slice(1)]);
    // A thinned curve has lost its steps, and straight lines are then nearer the truth.
    const shape = inCurve <= report.curvePoints ? d3.curveStepAfter : d3.curveLinear;
    const limits = points.map(([value, , low, high]) => [value, low, high]);
    plot.band(limits, solver.colour, shape);
    plot.line(points, solver, shape);
  });
  if (traces.solvers.every(({ curve }) => curve.length === 0)) {
    const text = cell.measure === "mean_ici" ? "Every trial diverged" : `No trial ${outcome}`;
    plot.text(plot.x.invert(plot.width / 2), 0.5, text, { "font-size": 15 });
  }
}

// A null in a band stands for `worst`.
function drawBands(plot, view, bands, worst) {
  const filled = (series) => series.map((value) => value ?? worst);
  bands.forEach(({ low, high }, index) =>
    plot.band(alongCheckpoints(view, filled(low), filled(high)), solvers[index].colour),
  );
  bands.forEach(({ median }, index) => plot.line(alongCheckpoints(view, filled(median)), solvers[index]));
}

function drawErrorBands(parent, traces, view, { name, label, width }) {
  const bands = traces.solvers.map((solver) => solver[name]);
  if (bands.includes(null))
    return addNote(parent, `The results hold no trace of ${label} for this cell: see the sweep's record key.`);
  const values = bands.flatMap(({ low, high }) => [...low, ...high]).filter((error) => error > 0);
  const floor = traces.threshold * 1e-9;
  const domain = logDomain([traces.threshold, ...values.map((error) => Math.max(error, floor))]);
  const threshold = { label: "threshold", width: 1, dash: "2 3" };
  const trials = d3.min(bands, (band) => band.trials);
  const caption =
    `The median of ${format.counted(trials, "recorded trial")}, and the band from 10% to 90% of them. ` +
    "A diverged trial counts as infinite, so a line or band that leaves by the top has diverged." +
    (traces.solvers.at(-1).beforeJump > 0 ? " The upright line marks the jump." : "");
  const y = { label, log: true, domain };
  const plot = addCurveFigure(parent, name, width, caption, iterationAxis(view), y, [...solvers, threshold]);
  plot.level(traces.threshold, threshold);
  const { beforeJump } = traces.solvers.at(-1);
  if (beforeJump > 0) plot.line(d3.cross([beforeJump], domain), { width: 1, colour: "#8a939c" });
  drawBands(plot, view, bands, Infinity);
}

function drawIci(parent, cell, traces, view) {
  drawErrorBands(parent, traces, view, { name: "ici", label: "ICI", width: 800 });
}
