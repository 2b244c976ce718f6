// Curves as dtc/report/sketches.py codes them, and charts with a panel for each channel.

/** Curve number `index` of a coded set, with null for no data. */
function curveOf({ codes, scales: [lows, steps], points, missing }, index) {
  const low = lows[index], step = steps[index];
  // No more digits than the coding keeps, so that a count of 300 does not read as 300.002.
  const grain = step && 10 ** Math.ceil(Math.log10(step * (missing > 255 ? 1 : 0.1)));
  const value = (code) => +(step ? Math.round((low + code * step) / grain) * grain : low).toPrecision(step ? 14 : 7);
  const own = codes.subarray(index * points, (index + 1) * points);
  return Array.from(own, (code) => (code === missing ? null : value(code)));
}

/** The series in a row of the data, as {x, curves by channel}, or null if the page lacks it. */
function seriesOf(row) {
  const { featured, members } = data;
  const held = [featured, members]
    .map((set) => ({ set, place: set.rows ? set.rows.indexOf(row) : row < set.count ? row : -1 }))
    .filter(({ place }) => place >= 0)
    .sort((a, b) => b.set.points * b.set.channels - a.set.points * a.set.channels);
  if (!held.length) return null;
  const [{ set, place }] = held;
  const curves = Array.from({ length: set.channels }, (_, c) => curveOf(set, place * set.channels + c));
  return { x: set.x, curves };
}

/** The lower quartile, median and upper quartile of a cluster that is shown. */
function quartilesOf(cluster, channel, shapes) {
  const set = (shapes ? data.shown.length : 0) + data.shown.indexOf(cluster);
  return [0, 1, 2].map((i) => curveOf(data.quartiles, (3 * set + i) * data.channels.length + channel));
}

const mapKnown = (curve, change) => curve.map((y) => (y === null ? null : change(y)));

function inPercentOfRange(curve) {
  const [low, high] = extentOf([{ y: curve }]);
  return mapKnown(curve, (y) => (high > low ? Math.round((1000 * (y - low)) / (high - low)) / 10 : 0));
}

/** `label` must be `plain`. A short gap, such as a holiday, is bridged; a long one is left open. */
function lineTrace(x, y, label, line, more = {}) {
  const known = [...y.keys()].filter((i) => y[i] !== null);
  const longest = Math.max(y.length / 100, (2 * (known.at(-1) - known[0])) / known.length);
  const steps = known.flatMap((i, n) => (known[n + 1] - i - 1 > longest ? [i, i + 1] : [i]));
  const hovertemplate = `${label}<br>%{x}: %{y:,}<extra></extra>`;
  return { x: steps.map((i) => x[i]), y: steps.map((i) => y[i]), mode: "lines", line, hovertemplate, ...more };
}

/** The lowest and the highest place of these traces on a y axis. */
function extentOf(traces, log) {
  const values = traces.flatMap(({ y }) => y).filter((y) => y !== null && (!log || y > 0));
  const ends = values.reduce(([low, high], y) => [Math.min(low, y), Math.max(high, y)], [Infinity, -Infinity]);
  return log ? ends.map(Math.log10) : ends;
}

function middleHalf([low, , high], colour, opacity) {
  const steps = [...low.keys()].filter((i) => low[i] !== null);
  const back = steps.toReversed();
  return {
    x: [...steps, ...back].map((i) => data.quartiles.x[i]),
    y: [...steps.map((i) => low[i]), ...back.map((i) => high[i])],
    mode: "none", fill: "toself", fillcolor: colour, opacity, hoverinfo: "skip",
  };
}

function timeAxis(titled) {
  const { title, format } = data.clock;
  const repeating = format ? { tickformat: format, hoverformat: format } : {};
  return { ...repeating, title: { text: titled ? title : "", standoff: 6 }, showgrid: false };
}

/**
 * A chart with a panel for each channel. `tracesOf(channel)` fills it, and `rangeOf(channel, log)` may
 * set its y range. A click on a trace whose `meta` is a row goes to `onClick`.
 */
function channelPanels(id, tracesOf, { channels = data.channels.length, columns = 1, shapes, linear = shapes, rangeOf, onClick }) {
  const rows = Math.ceil(channels / columns), several = data.channels.length > 1;
  const layout = {
    grid: { rows, columns, pattern: "independent", xgap: 0.16, ygap: 0.32 },
    margin: { l: 52, r: 12, t: several ? 24 : 12, b: 40 },
    annotations: [],
  };
  const traces = [];
  for (let channel = 0; channel < channels; channel++) {
    const n = channel ? channel + 1 : "";
    const log = data.logarithmic[channel] && !linear;
    const name = plain(data.channels[channel], 40) + (shapes ? ", % of range" : log ? ", log scale" : "");
    const lowest = channel + columns >= channels;
    layout[`xaxis${n}`] = { ...timeAxis(lowest), showticklabels: lowest, ...(n && { matches: "x" }) };
    const own = tracesOf(channel), range = rangeOf?.(channel, log);
    const [low, high] = range ?? extentOf(own, log);
    // Left to itself, a short log axis is crowded with labels.
    const dtick = high - low > 1.6 ? Math.ceil((high - low) / 5) : high - low > 0.6 ? "D2" : undefined;
    layout[`yaxis${n}`] = {
      range, exponentformat: "B", title: { text: several ? "" : name, standoff: 6 },
      ...(log ? { type: "log", minorloglabels: "complete", dtick } : { type: "linear" }),
    };
    if (several) {
      const corner = { xref: `x${n} domain`, yref: `y${n} domain`, x: 0, y: 1, xanchor: "left", yanchor: "bottom" };
      layout.annotations.push({ ...corner, text: name, showarrow: false });
    }
    traces.push(...own.map((trace) => ({ ...trace, xaxis: `x${n}`, yaxis: `y${n}` })));
  }
  return chart(id, traces, layout, ({ data: { meta } }) => meta && onClick?.(meta.row));
}
