// The components, and their waveforms as waveform.hpp packs them. Time is counted in samples of the recording.

const rate = report.sample_rate ?? 1;

function unpacked(text) {
  const [blockPoints, headerBytes, highestLevel] = [256, 8, 254];
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  const numbers = new DataView(bytes.buffer);
  const blocks = Math.ceil(bytes.length / (headerBytes + blockPoints));
  return new Float32Array(bytes.length - blocks * headerBytes).map((_, point) => {
    const header = Math.floor(point / blockPoints) * (headerBytes + blockPoints);
    const [low, high] = [numbers.getFloat32(header), numbers.getFloat32(header + 4)];
    const level = bytes[header + headerBytes + (point % blockPoints)];
    return level > highestLevel ? NaN : low + ((high - low) * level) / highestLevel;
  });
}

const leftOut = report.leftOut && unpacked(report.leftOut);

const components = report.components.map(({ waveform, spectrum, weights }, k) => {
  let points = null;
  return {
    number: k + 1,
    points: () => (points ??= unpacked(waveform)),
    spectrum,
    // First the channels that it has the largest share of.
    weights: weights.channels.map((channel, at) => ({ channel, value: weights.values[at] })),
    largestShares: weights.largestShares,
    share: report.variance_share[k],
    kurtosis: report.kurtosis[k],
    kappa: report.kappa?.[k],
    suited: report.isRoom || report.stable[k] === 1,
    agreement: report.agreement?.[k],
  };
});

const suitedStyle = { label: "the score suits it", colour: palette[0], symbol: d3.symbolCircle };
const unsuitedStyle = { label: "it does not", colour: palette[1], symbol: d3.symbolTriangle };
const styleOf = ({ suited }) => (suited ? suitedStyle : unsuitedStyle);

// The points from `from` to `to` in about so many stretches: {time, end, low, high}, and the range of the values that
// the fit used. A stretch with no values has an infinite `low`.
function stretchesOf(points, { from, to }, count) {
  const first = Math.floor((from - report.first) / report.stride);
  const end = Math.min(points.length, Math.ceil((to - report.first) / report.stride) + 1);
  // Stretches keep their edges as the window moves, or the waveform would shimmer.
  // Points that stand for many samples come in twos.
  const least = report.stride > 1 ? 2 : 1;
  const length = least * Math.max(1, Math.round((to - from) / report.stride / count / least));
  return d3.range(first - (first % length), end, length).map((start) => {
    const stretch = { low: Infinity, high: -Infinity, fittedLow: Infinity, fittedHigh: -Infinity };
    for (let at = start; at < Math.min(start + length, points.length); ++at) {
      const value = points[at];
      if (value < stretch.low) stretch.low = value;
      if (value > stretch.high) stretch.high = value;
      if (leftOut && leftOut[at] > 0.5) continue;
      if (value < stretch.fittedLow) stretch.fittedLow = value;
      if (value > stretch.fittedHigh) stretch.fittedHigh = value;
    }
    stretch.time = report.first + start * report.stride;
    stretch.end = stretch.time + length * report.stride;
    return stretch;
  });
}
