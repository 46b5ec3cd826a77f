// One trial's W beside what theory expects of it. A path is [row][column][checkpoint], with nulls once it diverges.

const flowStyle = { label: "mean flow", colour: ink, width: 1.2, dash: "2 3" };

// The values that must be in view. A diverging path is let off the plot early, so that it does not flatten the others.
function pathRange(paths, theory) {
  const all = [...paths, theory.flow ?? []].map((path) => path.flat(2));
  const calm = [...all.filter((values) => !values.includes(null)), paths[0].flat().map((entry) => entry[0])].flat();
  const limit = 2.5 * d3.max(calm, Math.abs);
  return all.flat().filter((value) => value !== null && Math.abs(value) <= limit);
}

function drawEntries(parent, traces, paths, theory, view) {
  const size = paths[0].length;
  const caption =
    `The entries of W in trial ${view.trial}, at the recorded iterations. ` +
    (theory.flow
      ? "The mean flow is the path with no noise and no kicks, which can rest on a saddle for ever."
      : report.sweep.data
        ? "Recordings have no mean flow to compare with."
        : "The mean flow is left out where the theory does not give it, above 16 sources, and where a report has too " +
          "many cells to follow it in each.") +
    (size < traces.dimension ? ` Only the top left ${size} × ${size} of W is drawn.` : "");
  const [width, height] = [1010 / size - 62, size === 2 ? 170 : 130];
  const svg = addFigure(parent, "paths", 1040, 34 + size * (height + 30) + 20, caption);
  addLegend(svg, 66, 14, theory.flow ? [...solvers, flowStyle] : solvers);
  const domain = linearDomain(pathRange(paths, theory));
  for (const [row, column] of d3.cross(d3.range(size), d3.range(size))) {
    const box = { left: 66 + column * (width + 66), top: 34 + row * (height + 30), width, height };
    const x = { ...iterationAxis(view), label: row === size - 1 ? "iteration" : "" };
    const plot = new Plot(svg, box, x, { markup: `W_{${row + 1}${column + 1}}`, domain, tickWidth: 36 });
    paths.forEach((path, index) =>
      plot.line(alongCheckpoints(view, path[row][column]), { ...solvers[index], width: 1.6 }),
    );
    if (theory.flow) plot.line(alongCheckpoints(view, theory.flow[row][column]), flowStyle);
  }
}

function drawPlane(parent, paths, theory, view) {
  const equilibria = theory.equilibria ?? [];
  const stable = { label: "stable equilibrium", symbol: d3.symbolCircle, size: 60 };
  const unstable = { label: "unstable", symbol: d3.symbolDiamond, size: 50, fill: "white" };
  const separating = { label: "separating", symbol: d3.symbolCircle, size: 190, colour: palette[2], fill: "none" };
  const start = { label: "start", symbol: d3.symbolSquare, size: 40, colour: "#8a939c" };
  const among = equilibria.length ? ", among the rows of the mean flow's equilibria" : "";
  const caption = `The two rows of W in trial ${view.trial} as points in the plane${among}.`;
  const svg = addFigure(parent, "plane", 480, 496, caption);
  addLegend(svg, 62, 12, theory.flow ? [...solvers, flowStyle] : solvers);
  addLegend(svg, 62, 34, equilibria.length ? [start, stable, unstable, separating] : [start]);
  const reach = 1.1 * d3.max([...pathRange(paths, theory), ...equilibria.flatMap((row) => row.slice(0, 2))], Math.abs);
  const axis = (column) => ({ markup: `W_{i${column}}`, domain: [-reach, reach], tickWidth: 38 });
  const plot = new Plot(svg, { left: 62, top: 52, width: 400, height: 400 }, axis(1), axis(2));
  for (const row of [0, 1]) {
    paths.forEach((path, index) => plot.line(d3.zip(...path[row]), { ...solvers[index], width: 1.6 }));
    if (theory.flow) plot.line(d3.zip(...theory.flow[row]), flowStyle);
    if (report.traces.checkpoints[0] === 0) plot.symbol(...d3.zip(...paths[0][row])[0], start);
  }
  for (const [x, y, separates, isStable] of equilibria) {
    plot.symbol(x, y, isStable ? stable : unstable);
    if (separates) plot.symbol(x, y, separating);
  }
}

function drawContrast(parent, contrast) {
  const caption =
    "Under whiteness, only the angle θ between outputs and sources is free. The solver climbs the contrast J, " +
    "and the sources are separated at multiples of 90°.";
  const svg = addFigure(parent, "contrast", 520, 310, caption);
  const x = { label: "θ", domain: [0, 180], ticks: d3.range(0, 181, 45), format: (degrees) => `${degrees}°` };
  const plot = new Plot(svg, { left: 76, top: 14, width: 420, height: 250 }, x, {
    label: "J(θ)",
    domain: linearDomain(contrast),
    tickWidth: 52,
  });
  plot.line(
    contrast.map((value, step) => [(180 * step) / (contrast.length - 1), value]),
    { colour: palette[2] },
  );
}

function noteDivergence(parent, paths) {
  const ends = paths.map((path) => report.traces.checkpoints[path[0][0].indexOf(null)]);
  const clauses = solvers.flatMap(({ label }, index) =>
    ends[index] ? [`by iteration ${format.count(ends[index])} ${label}`] : [],
  );
  if (clauses.length) addNote(parent, `This trial diverged ${clauses.join(", and ")}.`, "quiet");
}

function drawPaths(parent, cell, traces, view) {
  const paths = traces.solvers.map((solver) => solver.paths[view.trial]);
  const theory = traces.theory[view.trial];
  const recorded = paths.every((path) => path && (path[0][0][0] ?? null) !== null);
  if (recorded) {
    noteDivergence(parent, paths);
    drawEntries(parent, traces, paths, theory, view);
  } else {
    addNote(
      parent,
      "The results hold no path of W for this trial: see the sweep's record key, or use icasweep replay.",
    );
  }
  const row = parent.append("div").attr("class", "row");
  if (recorded && traces.dimension === 2) drawPlane(row, paths, theory, view);
  if (theory.contrast) drawContrast(row, theory.contrast);
}
