// How well the fit went: each component's statistics, and the way there.

function drawByComponent(parent, key, label, caption) {
  const figure = new Figure(parent, key, { width: 504, caption });
  figure.addLegend([suitedStyle, unsuitedStyle]);
  const ticks = d3.ticks(1, components.length, 6).filter(Number.isInteger);
  const x = { label: "component", domain: [0.5, components.length + 0.5], ticks };
  const domain = linearDomain([0, ...components.map((component) => component[key])]);
  const plot = figure.addPlot(x, { label, domain }, 240);
  plot.level(0, { width: 1 });
  for (const component of components) plot.symbol(component.number, component[key], styleOf(component));
}

function drawScores(parent) {
  const row = addBox(parent, "row");
  drawByComponent(row, "kurtosis", "excess kurtosis", "A Gaussian has 0. Two Gaussian sources cannot be told apart.");
  drawByComponent(row, "kappa", "κ", "κ = E f′(y) E y² − E f(y) y. The score suits a component whose κ is above 0.");
}

function drawComponentTable(parent) {
  const sharesText = ({ weights, largestShares }) =>
    largestShares.map((share, at) => `${report.channels[weights[at].channel]} (${format.percent(share)})`).join(", ");
  const ofMixtures = [
    ["κ", ({ kappa }) => format.short(kappa)],
    ["the score suits it", ({ suited }) => (suited ? "yes" : "no")],
    ...(report.agreement ? [["agreement across restarts", ({ agreement }) => d3.format(".2f")(agreement)]] : []),
    ["its largest shares of a channel", sharesText],
  ];
  const columns = [
    ["component", () => ""],
    [report.isRoom ? "share of the sound" : "share of variance", ({ share }) => format.percent(share)],
    ["excess kurtosis", ({ kurtosis }) => format.short(kurtosis)],
    ...(report.isRoom ? [] : ofMixtures),
  ];
  const rows = components.map((component) => columns.map(([, textOf]) => textOf(component)));
  addTable(
    parent,
    columns.map(([name]) => name),
    rows,
  ).each((_, at, lines) => addButton(d3.select(lines[at].firstChild), at + 1, () => showAlone(at + 1), "link"));
}

function drawConvergence(parent) {
  const caption =
    "The largest entry of the relative gradient I − F. Only its value on all the samples can end the run.";
  const figure = new Figure(parent, "convergence", { width: 800, caption });
  const onAll = { label: "on all the samples", colour: palette[0] };
  const onPart = { label: "on a random part", colour: palette[2], symbol: d3.symbolCircle, size: 20 };
  const tolerance = { label: "tolerance", width: 1, dash: "2 3" };
  figure.addLegend([onAll, onPart, tolerance]);
  const gradients = report.gradient.map((gradient) => Math.max(gradient ?? 1, 1e-17));
  const points = d3.zip(report.passes, gradients, report.window);
  const x = { label: "passes over the samples", domain: [0, 1.03 * d3.max(report.passes)] };
  const y = { label: "gradient", log: true, domain: logDomain([report.tolerance, ...gradients]) };
  const plot = figure.addPlot(x, y, 260);
  plot.level(report.tolerance, tolerance);
  const fitted = report.fitted_samples ?? report.samples;
  const whole = points.filter(([, , window]) => window === fitted);
  plot.line(whole, onAll);
  plot.symbol(...whole.at(-1).slice(0, 2), onAll);
  for (const [passes, gradient, window] of points) if (window < fitted) plot.symbol(passes, gradient, onPart);
}
