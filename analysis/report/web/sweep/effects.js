// Which parameters matter most to a measure: the importance of each, and the measure's mean at each of its values.

const effectMeasures = measureChoices(["challenger", ...(paired ? ["baseline"] : []), ...(manySolvers ? ["all"] : [])]);

// Undefined if the page had no room for them.
function effectsOf({ column, kind, whose }, { baseline, solver }) {
  const owners = { challenger: solver, baseline, all: "all" };
  return report.effects[`${column} ${kind === "ratio" ? `${baseline} ${solver}` : owners[whose]}`];
}

function drawImportance(parent, measure, effects, subject) {
  const caption =
    `The share of the variance of the ${measure.log ? "logarithm of the " : ""}${measureTitle(measure)} between ` +
    "cells that each parameter causes by itself (dark), and in all, together with others (light). Totals can add up " +
    "to more than 100%.";
  const figure = new Figure(parent, "importance", { width: 620, caption, subject });
  const reach = Math.max(0.05, (figure.isNarrow ? 1.7 : 1.25) * effects[0].total);
  const ticks = d3.ticks(0, Math.min(reach, 1), 5);
  const x = { label: "share of variance", domain: [0, reach], ticks, format: d3.format(".1~%") };
  const plot = figure.addPlot(
    x,
    { categories: effects.map(({ parameter }) => parameter).reverse() },
    26 * effects.length,
  );
  effects.forEach(({ own, total }, rank) => {
    const place = effects.length - 1 - rank;
    plot.box([0, total], [place - 0.32, place + 0.32], { fill: palette[2], opacity: 0.35 });
    plot.box([0, own], [place - 0.32, place + 0.32], { fill: palette[2] });
    plot.text(total, place, `${format.percent(own)} / ${format.percent(total)}`, { "text-anchor": "start", dx: 5 });
  });
}

function meanAxis({ kind, log }, means) {
  const anchors = { ratio: [1], share: [0] }[kind] ?? [];
  const formats = { ratio: (tick) => `${format.short(tick)}×`, share: d3.format(".1~%") };
  const domain = (log ? logDomain : linearDomain)([...means, ...anchors]);
  return { label: log ? "geometric mean" : "mean", log, domain, format: formats[kind], room: 76 };
}

function drawLevelMeans(parent, measure, effects, subject) {
  const caption = `The ${measureTitle(measure)}, averaged over all the cells that have each value of a parameter.`;
  const figure = new Figure(parent, "effects", { width: Math.min(1032, 400 * effects.length), caption, subject });
  const y = meanAxis(
    measure,
    effects.flatMap(({ means }) => means),
  );
  const columns = Math.max(1, Math.min(effects.length, Math.floor(figure.width / 320)));
  figure.addPanels(effects, columns, ({ parameter, levels, levelCount, means }, place) => {
    const title = levels.length < levelCount ? `${parameter} (first ${levels.length} of ${levelCount})` : parameter;
    const plot = figure.addPlot({ categories: levels, overhang: 8 }, y, 170, { ...place, title });
    if (measure.kind === "ratio") plot.level(1, { width: 1, dash: "2 3" });
    const points = means.map((mean, level) => [level, mean]);
    plot.line(points, { colour: palette[2], width: 1.5 });
    for (const point of points) plot.symbol(...point, { colour: palette[2] });
  });
}

function drawEffects(parent) {
  addMeasureChoice(addBox(parent, "controls"), "effect", "measure", effectMeasures);
  const measure = effectMeasures.find(({ key }) => key === view.effect);
  const { effects, leftOut, mixed } = effectsOf(measure, view) ?? {};
  const title = measureTitle(measure);
  if (mixed)
    return addNote(parent, "The cells go by different measures. For this figure, give them one with --measure.");
  if (!effects) return addNote(parent, "The page has no room for this figure. Narrow the report with --where.");
  if (effects.length === 0) return addNote(parent, `There is nothing to explain: no two cells differ in the ${title}.`);
  const against = measure.kind === "ratio" ? ` against ${solverOf(view.baseline).name}` : "";
  const subject = `The ${title}${against}, over ${format.counted(report.cellCount, "cell")}`;
  if (effects.length > 1) drawImportance(parent, measure, effects, subject);
  drawLevelMeans(parent, measure, effects, subject);
  const standIn = {
    ratio: "Where only a bound is known, the bound is taken as the value. ",
    time: "A median of never is taken as the length of the run. ",
  };
  const missing = leftOut ? `Left out, for want of a finite value: ${format.counted(leftOut, "cell")}.` : "";
  addNote(parent, (standIn[measure.kind] ?? "") + missing, "small");
}
