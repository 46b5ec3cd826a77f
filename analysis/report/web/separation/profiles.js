// What stands beside a component's waveform: its spectrum, and its weights on the channels.

const shortChannels = abridged(report.channels, 11);
const hasOneUnit = new Set(report.units).size <= 1;

function drawSpectrum(figure, component, height, place) {
  const frequencies = report.frequencies.map((cycles) => cycles * rate);
  const label = report.sample_rate ? "frequency (Hz)" : "cycles per sample";
  const x = { label, log: true, domain: d3.extent(frequencies), overhang: 10 };
  const depth = Math.max(-80, Math.min(-20, d3.min(component.spectrum) ?? 0));
  const plot = figure.addPlot(x, { label: "dB", domain: [depth - 2, 3], room: 52 }, height, place);
  const line = plot.line(d3.zip(frequencies, component.spectrum), { colour: styleOf(component).colour, width: 1.2 });
  line.attr("class", "spectrum");
}

// So many of its strongest, in the recording's order: {channel, value}.
function shownWeights({ weights }, most) {
  const inView = ({ channel, value }) => (view.weights === "scaled" ? value / report.deviations[channel] : value);
  const known = weights.map((weight) => ({ ...weight, value: inView(weight) || 0 }));
  const strongest = known.sort((a, b) => Math.abs(b.value) - Math.abs(a.value)).slice(0, most);
  return strongest.sort((a, b) => a.channel - b.channel);
}

function weightsLabel() {
  if (report.isRoom) return "gain";
  if (view.weights === "scaled") return "weight / deviation";
  return hasOneUnit && report.units[0] ? `weight (${report.units[0]})` : "weight";
}

// On the scale that suits `all`.
function drawWeights(figure, weights, height, place, all = weights) {
  const reach = 1.08 * (d3.max(all, ({ value }) => Math.abs(value)) || 1);
  const domain = [report.isRoom ? 0 : -reach, reach];
  const decade = 10 ** Math.floor(Math.log10(reach));
  const tick = Math.floor(reach / decade) * decade;
  const ticks = [-tick, 0, tick].filter((value) => value >= domain[0]);
  const x = { label: weightsLabel(), domain, ticks, overhang: 12 };
  const categories = weights.map(({ channel }) => shortChannels[channel]).reverse();
  const plot = figure.addPlot(x, { categories, room: d3.max(shortChannels, textWidth) + 14 }, height, place);
  weights.forEach(({ channel, value }, at) => {
    const row = weights.length - 1 - at;
    const bar = plot.box(d3.extent([0, value]), [row - 0.38, row + 0.38], { fill: palette[value < 0 ? 3 : 2] });
    bar
      .attr("class", "weight")
      .append("title")
      .text(`${report.channels[channel]}: ${format.short(value)}`);
  });
  plot.line(d3.cross([0], plot.y.domain()), { width: 1 });
}

// In columns across the figure.
function drawAllWeights(figure, component) {
  const all = shownWeights(component, Infinity);
  const columns = Math.max(1, Math.floor(figure.width / 180));
  const rows = Math.ceil(all.length / columns);
  const lists = d3.range(0, all.length, rows).map((first) => all.slice(first, first + rows));
  figure.addPanels(lists, columns, (weights, place) => drawWeights(figure, weights, 13 * weights.length, place, all));
}
