// Which parameters matter most: the importance of each, and the mean outcome at each of its values.

const outcomes = [
  {
    key: "speed_up",
    name: usualCriterion.ratio,
    mean: `geometric mean ${usualCriterion.ratio}`,
    log: true,
    format: (tick) => `${format.short(tick)}×`,
  },
  { key: "diverged", name: `share diverged ${challengerLabel}`, mean: "mean share diverged", format: d3.format(".1~%") },
  { key: "settled", name: `share settled ${challengerLabel}`, mean: "mean share settled", format: d3.format(".1~%") },
].slice(paired ? 0 : 1);

function drawImportance(parent, outcome, effects) {
  const y = { categories: effects.map(({ parameter }) => parameter).reverse() };
  const box = { left: tickWidth(y) + 8, top: 6, width: 480, height: 26 * effects.length };
  const caption =
    `The share of the variance of the ${outcome.log ? "logarithm of the " : ""}${outcome.name} between cells that each ` +
    "parameter causes by itself (dark), and in all, together with others (light). Totals can add up to more than 100%." +
    (outcome.log ? " Bounds count at their value, and cells with no speed-up are left out." : "");
  const svg = addFigure(parent, "importance", box.left + box.width + 24, box.height + 52, caption);
  const reach = Math.max(0.05, 1.25 * effects[0].total);
  const x = { label: `share of variance: ${outcome.name}`, domain: [0, reach], format: d3.format(".0%") };
  const plot = new Plot(svg, box, x, y);
  effects.forEach(({ own, total }, rank) => {
    const place = effects.length - 1 - rank;
    plot.box([0, total], [place - 0.32, place + 0.32], { fill: palette[2], opacity: 0.35 });
    plot.box([0, own], [place - 0.32, place + 0.32], { fill: palette[2] });
    plot.text(total, place, `${format.percent(own)} / ${format.percent(total)}`, { "text-anchor": "start", dx: 5 });
  });
}

function drawLevelMeans(parent, outcome, effects) {
  const means = effects.flatMap((effect) => effect.means);
  const domain = outcome.log ? logDomain([...means, 1]) : linearDomain([...means, 0]);
  const columns = effects.length <= 6 ? effects.length : 4;
  const width = Math.min(260, 1000 / columns - 16);
  const rowHeight = 26 + 170 + d3.max(effects, ({ levels }) => tickHeight({ categories: levels }, width));
  const caption = "The mean over all the cells that have each value of a parameter.";
  const svg = addFigure(
    parent,
    "effects",
    72 + columns * (width + 16),
    Math.ceil(effects.length / columns) * rowHeight,
    caption,
  );
  effects.forEach((effect, rank) => {
    const column = rank % columns;
    const box = {
      left: 72 + column * (width + 16),
      top: 24 + Math.floor(rank / columns) * rowHeight,
      width,
      height: 170,
    };
    const y = {
      domain,
      log: outcome.log,
      format: outcome.format,
      bare: column > 0,
      label: column ? "" : outcome.mean,
      tickWidth: 50,
    };
    const { parameter, levels, levelCount } = effect;
    const title = levels.length < levelCount ? `${parameter} (first ${levels.length} of ${levelCount})` : parameter;
    const plot = new Plot(svg, box, { categories: levels }, y, title);
    if (outcome.log) plot.level(1, { width: 1, dash: "2 3" });
    const points = effect.means.map((mean, place) => [place, mean]);
    plot.line(points, { colour: palette[2], width: 1.5 });
    for (const point of points) plot.symbol(...point, { colour: palette[2] });
  });
}

function drawEffects(parent) {
  const controls = parent.append("div").attr("class", "controls");
  const body = parent.append("div");
  const show = (place) => {
    const outcome = outcomes[place];
    const effects = report.effects[outcome.key];
    emptied(body);
    if (outcome.log && report.criteria.length > 1)
      return addNote(body, "The cells go by different measures. For this figure, give them one with --measure.");
    if (effects.length === 0)
      return addNote(body, `There is nothing to explain: no two cells have a different ${outcome.name}.`);
    if (effects.length > 1) drawImportance(body, outcome, effects);
    drawLevelMeans(body, outcome, effects);
  };
  const first = Math.max(
    0,
    outcomes.findIndex(({ key, log }) => report.effects[key].length > 0 || (log && report.criteria.length > 1)),
  );
  addChoice(
    controls,
    "outcome",
    outcomes.map(({ name }) => name),
    first,
    show,
  );
  show(first);
}
