// Numbers as people read them, and as `icasweep summary` prints them. In a report's data, null is never or unknown.

const format = {
  count: (number) => (number === null ? "never" : d3.format(",.0f")(number)),
  counted: (number, noun) => `${format.count(number)} ${noun}${number === 1 ? "" : "s"}`,
  short: (number) => (number >= 999.5 ? format.count(number) : d3.format(".3~g")(number)),
  percent(share) {
    if (share > 0 && share < 0.0005) return "<0.1%";
    return share < 1 && share >= 0.9995 ? ">99.9%" : `${Math.round(1000 * share) / 10}%`;
  },
  // Three digits, or as many as show on which side of 1 it lies.
  factor(ratio) {
    let text = format.short(ratio);
    for (let digits = 4; text === "1" && digits < 12; ++digits) text = d3.format(`.${digits}~g`)(ratio);
    return text;
  },
  // As options of a shell command.
  where: (conditions) => conditions.map((text) => `--where '${text.replaceAll("'", "'\\''")}'`).join(" "),
};
