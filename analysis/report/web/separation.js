// The report of one separation: how it ended, each component, and the way there.

const components = report.waveforms.map((waveform, k) => ({
  number: k + 1,
  waveform,
  share: report.variance_share[k],
  kurtosis: report.kurtosis[k],
  kappa: report.kappa?.[k],
  suited: report.isRoom || report.stable[k] === 1,
  agreement: report.agreement?.[k],
  strongest: report.strongest?.[k],
}));
const suitedStyle = { label: "the score suits it", colour: palette[0], symbol: d3.symbolCircle };
const unsuitedStyle = { label: "it does not", colour: palette[1], symbol: d3.symbolTriangle };
const styleOf = ({ suited }) => (suited ? suitedStyle : unsuitedStyle);
const linesOf = (text) => text.split("\n").filter((line) => line);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

function drawOverview(section) {
  const from = `${format.counted(components.length, "component")} from ${format.counted(report.channels, "channel")}`;
  addNote(section, report.converged ? from : `${from}, not converged`, "headline");
  addNote(section, report.ending, report.converged ? "quiet" : "caution");
  for (const warning of linesOf(report.warnings)) addNote(section, sentence(warning), "caution");
  section.append("ul").selectAll("li").data(linesOf(report.notes)).join("li").text(sentence);
  addFacts(section, [
    ["samples", format.count(report.samples)],
    ["sample rate", report.sample_rate ? `${d3.format(",.6~g")(report.sample_rate)} Hz` : "not given"],
    ["rank", report.rank],
  ]);
}

function drawWaveforms(parent, isClose) {
  const points = components[0].waveform.close.length;
  const [first, length] = isClose ? [Math.floor((report.samples - points) / 2), points] : [0, report.samples];
  const timeOf = (point) => (first + (point * length) / points) / (report.sample_rate ?? 1);
  const box = { left: 66, top: 10, width: 940, height: components.length * (components.length > 16 ? 36 : 64) };
  const caption = `${isClose ? "Every sample from the middle of the recording" : "The range of each stretch of samples"}. ` +
    "Each component is scaled to fill its row. Samples that the fit left out are not drawn.";
  const svg = addFigure(parent, "waveforms", box.left + box.width + 20, box.top + box.height + 46, caption);
  const x = { label: report.sample_rate ? "time (s)" : "sample", domain: [timeOf(0), timeOf(points - 1)] };
  const y = { label: "component", domain: [components.length + 0.5, 0.5], ticks: components.map(({ number }) => number) };
  const plot = new Plot(svg, box, x, y);
  for (const component of components) {
    const { low, high, close } = component.waveform;
    const peak = d3.max(isClose ? close : [...low, ...high], Math.abs) || 1;
    const heightOf = (value) => (value === null ? null : component.number - (0.46 * value) / peak);
    const { colour } = styleOf(component);
    if (isClose) {
      plot.line(close.map((value, point) => [timeOf(point), heightOf(value)]), { colour, width: 1 });
    } else {
      const band = plot.band(low.map((value, point) => [timeOf(point), heightOf(value), heightOf(high[point])]), colour);
      setAttributes(band, { "fill-opacity": 0.75, stroke: colour, "stroke-width": 0.6 });
    }
  }
}

function drawByComponent(parent, key, label, caption) {
  const box = { left: 66, top: 34, width: 430, height: 240 };
  const svg = addFigure(parent, key, 516, box.top + box.height + 46, caption);
  addLegend(svg, box.left, 15, [suitedStyle, unsuitedStyle]);
  const ticks = d3.ticks(1, components.length, 6).filter(Number.isInteger);
  const x = { label: "component", domain: [0.5, components.length + 0.5], ticks };
  const plot = new Plot(svg, box, x, { label, domain: linearDomain([0, ...components.map((component) => component[key])]) });
  plot.level(0, { width: 1 });
  for (const component of components) plot.symbol(component.number, component[key], styleOf(component));
}

function drawRoomTable(parent) {
  const row = (c) => [c.number, format.percent(c.share), format.short(c.kurtosis)];
  addTable(parent, ["component", "share of the sound", "excess kurtosis"], components.map(row));
}

function drawComponentTable(parent) {
  const channelsText = ({ strongest }) => strongest.map(([share, name]) => `${name} (${format.percent(share)})`).join(", ");
  const ifRestarted = (cell) => (report.agreement ? [cell] : []);
  const header = [
    "component", "share of variance", "excess kurtosis", "κ", "the score suits it",
    ...ifRestarted("agreement across restarts"), "its largest shares of a channel",
  ];
  const row = (c) => [
    c.number, format.percent(c.share), format.short(c.kurtosis), format.short(c.kappa), c.suited ? "yes" : "no",
    ...ifRestarted(c.agreement?.toFixed(2)), channelsText(c),
  ];
  addTable(parent, header, components.map(row));
}

function drawConvergence(parent) {
  const box = { left: 66, top: 34, width: 700, height: 260 };
  const caption = "The largest entry of the relative gradient I − F. Only its value on all the samples can end the run.";
  const svg = addFigure(parent, "convergence", 800, box.top + box.height + 46, caption);
  const onAll = { label: "on all the samples", colour: palette[0] };
  const onPart = { label: "on a random part", colour: palette[2], symbol: d3.symbolCircle, size: 20 };
  const tolerance = { label: "tolerance", width: 1, dash: "2 3" };
  addLegend(svg, box.left, 15, [onAll, onPart, tolerance]);
  const points = report.passes.map((passes, at) => [passes, Math.max(report.gradient[at] ?? 1, 1e-17), report.window[at]]);
  const x = { label: "passes over the samples", domain: [0, 1.03 * d3.max(report.passes)] };
  const y = { label: "gradient", log: true, domain: logDomain([report.tolerance, ...points.map(([, gradient]) => gradient)]) };
  const plot = new Plot(svg, box, x, y);
  plot.level(report.tolerance, tolerance);
  const fitted = report.fitted_samples ?? report.samples;
  const whole = points.filter(([, , window]) => window === fitted);
  plot.line(whole, onAll);
  plot.symbol(...whole.at(-1).slice(0, 2), onAll);
  for (const [passes, gradient, window] of points) if (window < fitted) plot.symbol(passes, gradient, onPart);
}

drawOverview(main.append("section").attr("id", "findings"));

const waveformSection = addSection(main, "waveforms", "The sources");
addChoice(waveformSection.append("div").attr("class", "controls"), "view", ["whole recording", "close up"], 0, (place) =>
  drawWaveforms(emptied(waveformBody), place === 1),
);
const waveformBody = waveformSection.append("div");
drawWaveforms(waveformBody, false);

if (report.isRoom) {
  drawRoomTable(addSection(main, "components", "The components"));
} else {
  const componentSection = addSection(main, "components", "Kurtosis and the score");
  const figureRow = componentSection.append("div").attr("class", "row");
  drawByComponent(figureRow, "kurtosis", "excess kurtosis",
    "A Gaussian has 0. Two Gaussian sources cannot be told apart.");
  drawByComponent(figureRow, "kappa", "κ",
    "κ = E f′(y) E y² − E f(y) y. The score suits a component whose κ is above 0.");
  drawComponentTable(componentSection);
  drawConvergence(addSection(main, "convergence", "Convergence"));
}

const provenance = addSection(main, "provenance", "Provenance");
const parameterText = (value) => (typeof value === "string" ? value : format.abridged(JSON.stringify(value), 60));
addFacts(provenance, Object.entries(JSON.parse(report.parameters)).map(([name, value]) => [name, parameterText(value)]));
addNote(provenance, report.build, "quiet");
