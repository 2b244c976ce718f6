// Series as dtc/report/page_data.py codes them, and the charts that draw them.

const [{ clusters, shown }] = data.groupings;
const picked = (id) => Boolean(byId(id)?.value);
const view = () => data.views[+picked("view")];
const mapKnown = (signal, change) => ({ ...signal, y: signal.y.map((y) => (y === null ? null : change(y))) });

/** Curve number `index` of a coded set, as a signal. A short gap, such as a holiday, is bridged. */
function curveOf({ codes, scales: [lows, steps], points, missing, x, thinned }, index) {
  const low = lows[index], step = steps[index], own = codes.subarray(index * points, (index + 1) * points);
  // No more digits than the coding keeps, so that a count of 300 does not read as 300.002.
  const grain = step && 10 ** Math.ceil(Math.log10(step * (missing > 255 ? 1 : 0.1)));
  const value = (code) => +(step ? Math.round((low + code * step) / grain) * grain : low).toPrecision(step ? 14 : 7);
  const known = [...own.keys()].filter((i) => own[i] !== missing), spacing = (known.at(-1) - known[0]) / known.length;
  const kept = known.flatMap((i, n) => (known[n + 1] - i - 1 > Math.max(points / 100, 2) ? [i, i + 1, i + 2] : [i]));
  const y = kept.map((i) => (own[i] === missing ? null : value(own[i])));
  return { x: kept.map((i) => x[i]), y, thinned, sparse: spacing > 1.8 };
}

/** A signal for each channel of a row of the data. There are none if the page had no room. */
function seriesOf(row) {
  const { featured, members } = view(), place = featured.rows.indexOf(row), held = row < members.count;
  const finer = place >= 0 && (!held || featured.points * featured.channels >= members.points * members.channels);
  const [set, index] = finer ? [featured, place] : [members, row];
  return Array.from({ length: finer || held ? set.channels : 0 }, (_, c) => curveOf(set, index * set.channels + c));
}

/** The lower quartile, median and upper quartile of a cluster that is shown. */
function quartilesOf(cluster, channel, shapes) {
  const set = (shapes ? shown.length : 0) + shown.indexOf(cluster);
  return [0, 1, 2].map((i) => curveOf(view().quartiles, (3 * set + i) * data.channels.length + channel));
}

function middleHalf([low, , high], colour) {
  const edge = ({ y, thinned }, offset) => (thinned ? y.map((_, i) => y[i - (i % 2) + offset]) : y);
  return bandTrace(low.x, edge(low, 0), edge(high, 1), colour);
}

/** The lowest and the highest place of these traces on a y axis. */
function extentOf(traces, log) {
  const values = traces.flatMap(({ y }) => y).filter((y) => y !== null && (!log || y > 0));
  const ends = values.reduce(([low, high], y) => [Math.min(low, y), Math.max(high, y)], [Infinity, -Infinity]);
  return log ? ends.map(Math.log10) : ends;
}

/** Samples that lie far apart are dots, since nothing is known of the time between them. */
function lineTrace(signal, color, label, width, more) {
  const line = { line: { color, width: signal.y.length > 500 ? width / 2 : width } };
  const look = signal.sparse ? { mode: "markers", marker: { color, size: 2 + width } } : line;
  return signalTrace(signal, color, label, { ...(!signal.thinned && look), ...more });
}

function timeAxis({ title, format }) {
  return { ...(format && { tickformat: format, hoverformat: format }), title: { text: plain(title), standoff: 6 } };
}

/** Left to itself, a short log axis is crowded with labels. */
function logAxis([low, high]) {
  const dtick = high - low > 1.6 ? Math.ceil((high - low) / 4) : high - low > 0.6 ? "D2" : undefined;
  return { type: "log", minorloglabels: "complete", dtick };
}

/** A panel for each channel. `rangeOf(channel, log)` may set its range. A click opens the series. */
function channelPanels(id, tracesOf, { count = data.channels.length, shapes, linear = shapes, height = 9, rangeOf }) {
  const log = (channel) => data.logarithmic[channel] && !linear;
  const named = (name, channel) => name + (shapes ? ", % of range" : log(channel) ? ", log scale" : "");
  const yaxisOf = (channel, traces) => {
    const range = rangeOf?.(channel, log(channel));
    return { range, ...(log(channel) ? logAxis(range ?? extentOf(traces, true)) : { type: "linear" }) };
  };
  return panels(id, data.channels.slice(0, count).map(named), tracesOf, {
    xaxis: timeAxis(view()), yaxisOf, onClick: ({ data: { meta } }) => meta && showSeries(meta.row),
    columns: count === 4 ? 2 : 3, height: count > 1 ? Math.max(5.5, height * 0.6) : height,
  });
}

/** One series in its own units, over the median and the middle half of its cluster. */
function drawAgainstCluster(id, row) {
  const signals = seriesOf(row), cluster = clusters[row];
  const tracesOf = (channel) => {
    const own = lineTrace(signals[channel], data.colours[cluster], memberLabel(row), 1.8);
    if (!shown.includes(cluster)) return [own];
    const [low, high] = extentOf([own]);
    const moved = (y) => (data.scaleFree ? low + ((high - low) * y) / 100 : y);
    const quartiles = quartilesOf(cluster, channel, data.scaleFree).map((signal) => mapKnown(signal, moved));
    return [middleHalf(quartiles, GREY), lineTrace(quartiles[1], GREY, "its cluster's median", 1), own];
  };
  if (!signals.length) return Plotly.purge(id);
  return channelPanels(id, tracesOf, { count: signals.length, linear: data.scaleFree });
}
