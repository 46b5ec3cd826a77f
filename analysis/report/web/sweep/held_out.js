// What a sweep on observations shows of the chosen pair in place of ICI.

function drawHeldOut(parent, scene) {
  const row = addBox(parent, "row");
  drawErrorBands(row, scene, { name: "gradient_norm", label: "gradient norm, in standard errors", width: 504 });
  drawContrastBands(row, scene);
  drawAgreement(parent, scene);
}

function drawContrastBands(parent, scene) {
  const bands = scene.solvers.map(({ contrast }) => contrast);
  if (bands.includes(null)) return;
  const medians = bands.flatMap(({ median }) => median).filter((value) => value !== null);
  if (medians.length === 0) return;
  // Kicks can throw the contrast down by any amount, which would flatten the part that matters.
  const floor = d3.max(medians) - 1.5 * Math.max(d3.max(medians) - (bands[0].median[0] ?? d3.min(medians)), 0.01);
  const values = bands.flatMap(({ low, high }) => [...low, ...high]).filter((value) => value !== null);
  const y = { label: "contrast", domain: linearDomain(values.map((value) => Math.max(value, floor))) };
  const caption =
    "The mean log-likelihood of the held-out samples, in the same way. Higher is better, and scores can be compared. " +
    "A line or band that leaves by the bottom has been kicked far, or has diverged.";
  const plot = scene.addFigure(parent, "held-out-contrast", 504, caption).addPlot(scene.timeAxis(), y, curveHeight);
  drawBands(plot, scene, "contrast", -Infinity);
}

function drawAgreement(parent, scene) {
  const qualities = scene.solvers.flatMap(({ quality }) => quality);
  if (qualities.length === 0)
    return addNote(
      parent,
      "Agreement needs the last W of two trials that did not diverge: see the sweep's record key.",
    );
  const caption =
    "Whether trials find the same components. Their components are clustered by absolute correlation, and a " +
    "cluster's quality is the mean correlation within it less that with the rest: near 1 if every trial finds it.";
  const count = scene.dimension;
  const ticks = d3.ticks(1, count, Math.min(count - 1, 12));
  const x = { label: "cluster, best first", domain: [0.5, count + 0.5], ticks, format: String };
  const y = { label: "quality", domain: [Math.min(0, ...qualities), 1.03] };
  const plot = scene.addFigure(parent, "agreement", 600, caption).addPlot(x, y, curveHeight);
  for (const solver of scene.solvers) {
    const points = solver.quality.map((value, cluster) => [cluster + 1, value]);
    plot.line(points, solver);
    for (const point of points) plot.symbol(...point, { size: 24, colour: solver.colour });
  }
}
