// The ticks and labels along one side of a plot.

// The range of the values, with some room at each end.
function linearDomain(values) {
  const [low = 0, high = 0] = d3.extent(values);
  const room = 0.06 * (high - low || Math.abs(high) || 1);
  return [low - room, high + room];
}

function logDomain(values) {
  return linearDomain(values.map(Math.log)).map(Math.exp);
}

function logTicks([low, high], most) {
  const powers = d3.range(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)) + 1);
  const candidates = (steps, stride) =>
    powers
      .filter((power) => power % stride === 0)
      .flatMap((power) => steps.map((step) => Number(`${step}e${power}`)))
      .filter((tick) => tick >= low * 0.999 && tick <= high * 1.001);
  if (high < 2 * low) return d3.ticks(low, high, Math.min(most, 4));
  const fine = candidates(high < 7 * low ? [1, 1.5, 2, 3, 5, 7] : [1, 2, 5], 1);
  const decades = candidates([1], 1).length;
  return fine.length <= most || decades < 2 ? fine : candidates([1], Math.ceil(decades / most));
}

// "W_{12}" has a subscript. Only for our own labels: users' text goes through text().
function setMarkup(text, label) {
  const [, before, mark, small, after] = label.match(/^(.*?)([_^])\{(.*?)\}(.*)$/) ?? [null, label];
  text.text(before);
  if (!mark) return;
  const shift = mark === "_" ? 3 : -5;
  draw(text, "tspan", { dy: shift, "font-size": 10 }).text(small);
  draw(text, "tspan", { dy: -shift }).text(after);
}

// Made of {domain, log or power, format, ticks} or of {categories}, where values are places in that list. Either may
// have a `label` or `markup`; an upright one the `room` that it takes, and a level one its `overhang` at the right.
class Axis {
  constructor(options, longestCategory = 26) {
    Object.assign(this, options);
    const labelRoom = this.label || this.markup ? 22 : 2;
    if (this.categories) this.shortCategories = abridged(this.categories, longestCategory);
    this.tickRoom = this.categories ? d3.max(this.shortCategories, textWidth) + 10 : 44;
    if (this.room) this.tickRoom = this.room - labelRoom;
    this.room = this.tickRoom + labelRoom;
  }

  // Lays it along these pixels.
  span(range) {
    const [length, isAcross] = [Math.abs(range[1] - range[0]), range[0] < range[1]];
    if (this.categories) {
      const count = this.categories.length;
      this.scale = d3.scaleLinear([-0.5, count - 0.5], range);
      const spacing = count > 16 && areNumbers(this.categories) ? 26 : isAcross ? 14 : 12;
      this.ticks = d3.range(0, count, Math.ceil((spacing * count) / length - 1e-9));
      return this.scale;
    }
    this.scale = this.log ? d3.scaleLog(this.domain, range) : d3.scalePow(this.domain, range).exponent(this.power ?? 1);
    const most = Math.max(2, Math.floor(length / (!isAcross ? 34 : this.log && length < 200 ? 32 : 56)));
    this.ticks ??= this.log ? logTicks(this.domain, most) : this.scale.ticks(Math.min(most, 6));
    // Labels that would touch are thinned.
    const needed = isAcross ? d3.max(this.ticks, (tick) => this.tickWidth(tick)) + 6 : 12;
    const crowds = ([first, second]) => Math.abs(this.scale(second) - this.scale(first)) < needed;
    while (d3.pairs(this.ticks).some(crowds)) this.ticks = this.ticks.filter((_, at) => at % 2 === 0);
    return this.scale;
  }

  tickText(tick) {
    if (this.format) return this.format(tick);
    const asPowers =
      this.log &&
      this.ticks.some((each) => each < 1e-3 || each > 1e5) &&
      this.ticks.every((each) => /^1e/.test(each.toExponential()));
    if (asPowers) return `10^{${Math.round(Math.log10(tick))}}`;
    const isTiny = (each) => each !== 0 && Math.abs(each) < 1e-5;
    return d3.format(tick !== 0 && this.ticks.some(isTiny) ? ".3~e" : ",.10~g")(tick);
  }

  tickWidth(tick) {
    return textWidth(this.tickText(tick).replace(/[{^}]/g, ""));
  }

  // Gives the ticks' labels.
  drawTicks(group, orientation) {
    group.call(orientation(this.scale).tickValues(this.ticks).tickSize(4));
    setAttributes(group, { "font-size": null, "font-family": null }).select(".domain").remove();
    group.selectAll("line").attr("stroke", grey);
    const texts = group.selectAll("text").attr("fill", ink);

    if (this.categories) {
      group
        .selectAll(".tick")
        .append("title")
        .text((place) => this.categories[place]);
      return texts.text((place) => this.shortCategories[place]);
    }
    const withMinus = (tick) => this.tickText(tick).replace(/^-|(?<=\{)-/, "−");
    return texts.each((tick, at, nodes) => setMarkup(d3.select(nodes[at]), withMinus(tick)));
  }

  // Categories break at spaces to fit, or else slant, or else stand upright. Gives the height that they take.
  fitCategories(texts, width, roomAtLeft) {
    const each = width / this.ticks.length;
    const linesOf = (place) => wrapped(this.categories[place], each - 4);
    const fits = (place) => linesOf(place).length <= 3 && linesOf(place).join(" ") === this.categories[place];
    if (this.ticks.every(fits)) {
      const spans = texts.text(null).selectAll("tspan").data(linesOf).join("tspan").text(String);
      setAttributes(spans, { x: 0, dy: (_, line) => (line ? lineHeight : 9) });
      return 7 + lineHeight * d3.max(this.ticks, (place) => linesOf(place).length);
    }
    const widthOf = (place) => textWidth(this.shortCategories[place]);
    const staysInside = (place) => 0.77 * widthOf(place) + 12 < roomAtLeft + this.scale(place);
    const slants = each >= 22 && this.ticks.every(staysInside);
    setAttributes(texts, {
      transform: `rotate(${slants ? -40 : -90})`,
      "text-anchor": "end",
      x: -7,
      y: slants ? 4 : -4,
    });
    return 18 + (slants ? 0.65 : 1) * d3.max(this.ticks, widthOf);
  }

  // Under a frame. Gives the height that it takes.
  drawBelow(root, { left, width, height, overhang }) {
    const texts = this.drawTicks(draw(root, "g", { transform: `translate(0,${height})` }), d3.axisBottom);
    const jut = (tick) => Math.max(0, this.scale(tick) + this.tickWidth(tick) / 2 - width - overhang);
    if (!this.categories) texts.attr("dx", (tick) => -Math.ceil(jut(tick)) || null);
    const ticksHeight = this.categories ? this.fitCategories(texts, width, left) : 20;
    const lines = this.label ? wrapped(this.label, width + 36) : [];
    const place = { x: width / 2, y: height + ticksHeight + 14, "text-anchor": "middle" };
    if (!this.markup) return ticksHeight + drawLines(root, lines, place);
    setMarkup(draw(root, "text", place), this.markup);
    return ticksHeight + lineHeight + 4;
  }

  drawBeside(root, { height }) {
    this.drawTicks(root.append("g"), d3.axisLeft);
    const place = { transform: "rotate(-90)", x: -height / 2, y: -this.tickRoom - 6, "text-anchor": "middle" };
    if (this.markup) setMarkup(draw(root, "text", place), this.markup);
    else if (this.label) draw(root, "text", place).text(this.label);
  }
}
