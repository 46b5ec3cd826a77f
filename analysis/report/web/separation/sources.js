// A row for each component in view: its waveform in the chosen window, its spectrum and its weights.

const channelsInRow = report.channels.length > 12 ? 8 : report.channels.length;
const componentsInGroup = 12;
const componentGroups = [
  ...d3.range(1, components.length + 1, componentsInGroup).map((first) => {
    const last = Math.min(first + componentsInGroup - 1, components.length);
    return [`${first}-${last}`, first < last ? `${first} to ${last}` : `${first}`];
  }),
  ...components.map(({ number }) => [`${number}`, `${number} alone`]),
];

function shownComponents() {
  const [first, last = first] = view.components.split("-").map(Number);
  return components.slice(first - 1, last);
}

function sourcesCaption(shown) {
  const held = shown[0].weights.length;
  const all = held < report.channels.length ? `the ${held} channels that the page has room for` : "every channel";
  const more = shown.length === 1 ? `Its weights on ${all} follow.` : `A component that is shown alone has ${all}.`;
  const channels =
    channelsInRow < report.channels.length ? `its ${channelsInRow} strongest channels. ${more}` : "the channels.";
  const weights = report.isRoom
    ? `how loud it is at each microphone against ${report.reference_channel}. In a room a weight has no ` +
      "sign, but a phase that changes with the frequency."
    : `from the mixing matrix, its weights on ${channels}`;
  const gaps = leftOut ? " The fit left out the samples in the grey bands." : "";
  return `Each component's waveform, scaled to fill its row; its spectrum, in dB below its peak; and ${weights}${gaps}`;
}

function drawWaveform(figure, { component, place, height }, bands) {
  const stretches = stretchesOf(component.points(), view, place.width);
  const rangeOf = (...keys) => stretches.flatMap((stretch) => keys.map((key) => stretch[key])).filter(Number.isFinite);
  const fitted = rangeOf("fittedLow", "fittedHigh");
  const label = report.sample_rate ? "time (s)" : "sample";
  const x = { label, domain: [view.from / rate, view.to / rate], overhang: 16 };
  const y = {
    domain: linearDomain(fitted.length ? fitted : rangeOf("low", "high")),
    room: 42,
    format: d3.format(".3~g"),
  };
  const plot = figure.addPlot(x, y, height, place);
  const area = bands.map(({ time, end }) => {
    const [left, right] = [plot.x(time / rate), plot.x(end / rate)];
    return `M${left},0h${Math.max(1, right - left)}v${height}H${left}z`;
  });
  draw(plot.marks, "path", { d: area.join(""), fill: "#d9dee3", class: "left-out" });
  const middleOf = ({ time, end }) => (time + end - 1) / 2 / rate;
  const ranges = stretches.map((each) => [middleOf(each), ...(each.low > each.high ? [null] : [each.low, each.high])]);
  const { colour } = styleOf(component);
  const shape = stretches.every(({ time, end }) => end - time === 1)
    ? plot.line(ranges, { colour, width: 1 })
    : setAttributes(plot.band(ranges, colour), { "fill-opacity": 0.7, stroke: colour, "stroke-linejoin": "round" });
  shape.attr("class", "waveform");
  return plot;
}

function drawRowHeading(figure, { number, share, kurtosis }) {
  const heading = draw(figure.svg, "text", { x: 2, y: figure.height + 18 });
  const name = draw(heading, "tspan", { "font-weight": "bold", class: "clickable" }).text(`Component ${number}`);
  name.on("click", () => showAlone(number));
  heading.append("tspan").text(`: share ${format.percent(share)}, excess kurtosis ${format.short(kurtosis)}`);
  figure.growTo(figure.height + 18);
}

function showAlone(number) {
  choose({ components: `${number}` });
  scrollToSection("sources");
}

// The waveforms are drawn again whenever the window moves, and the rest only when the rows change.
class SourcesFigure {
  constructor(parent) {
    const shown = shownComponents();
    this.figure = new Figure(parent, "waveforms", { width: 1032, caption: sourcesCaption(shown) });
    this.rows = shown.map((component) => this.addRow(component, shown.length === 1));
    if (shown.length === 1 && channelsInRow < report.channels.length) drawAllWeights(this.figure, shown[0]);
    this.plots = [];
  }

  // On a narrow page, the spectrum and the weights go under the waveform.
  addRow(component, isAlone) {
    const { figure } = this;
    drawRowHeading(figure, component);
    const height = isAlone ? 220 : Math.max(72, 12 * channelsInRow);
    const isStacked = figure.width < 720;
    const side = isStacked ? figure.width / 2 : 210;
    const place = { left: 0, top: figure.height, width: isStacked ? figure.width : figure.width - 2 * side };
    const top = isStacked ? place.top + height + 48 : place.top;
    drawSpectrum(figure, component, height, { left: figure.width - 2 * side, top, width: side });
    const weights = shownWeights(component, channelsInRow);
    drawWeights(figure, weights, height, { left: figure.width - side, top, width: side });
    return { component, place, height };
  }

  drawWaveforms() {
    for (const plot of this.plots) plot.root.remove();
    const bands = leftOut ? stretchesOf(leftOut, view, this.rows[0].place.width).filter(({ high }) => high > 0.5) : [];
    this.plots = this.rows.map((row) => drawWaveform(this.figure, row, bands));
    this.figure.setSubject(`Components ${view.components}, ${windowText()}`);
  }

  // How far along the window this pixel of the screen is.
  alongOf(clientX) {
    const { left, width } = this.plots[0];
    return (clientX - this.figure.svg.node().getBoundingClientRect().left - left) / width;
  }
}

function resolutionText() {
  if (report.stride === 1) return "";
  const held = `the least and the greatest of every ${format.count(2 * report.stride)} samples`;
  const options = format.where([`time>=${timeText(view.from)}`, `time<=${timeText(view.to)}`]);
  return `The page has room for only ${held}. For more of this window, add ${options} to icasweep report.`;
}

function addSources(parent) {
  const controls = addBox(addBox(parent, "sticky"), "controls");
  addPart(controls, ["components", "weights"], (body) => {
    body.style("display", "contents");
    addViewChoice(body, "components", "components", componentGroups);
    const units = [
      ["units", "in each channel's unit"],
      ["scaled", "over each channel's deviation"],
    ];
    if (!report.isRoom) addViewChoice(body, "weights", "weights", units);
  });
  addWindowControls(controls);

  const section = addSection(parent, "sources", "The sources");
  const help = "Drag to pan. To zoom, double-click, pinch, or turn the wheel with Ctrl. The keys are ←, →, +, − and 0.";
  addNote(section, help, "small");
  const status = addNote(section, "", "small window");
  const area = section.append("div");
  let sources = null;
  makePannable(area, (clientX) => sources.alongOf(clientX));
  addPart(area, ["components", "weights"], (body) => (sources = new SourcesFigure(body)));
  addUpdate(["components", "weights", "from", "to"], () => {
    sources.drawWaveforms();
    status.text(`In view: ${windowText()}. ${resolutionText()}`);
  });
}
