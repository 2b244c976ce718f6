// Series as dtc/report/clusters_page.py codes them, and the charts that draw them.

const [{ clusters, shown }] = data.groupings;
const picked = (id) => Boolean(byId(id)?.value);
const view = () => data.views[+picked("view")];
const mapKnown = (signal, change) => ({ ...signal, y: signal.y.map((y) => (y === null ? null : change(y))) });

/** One curve of a coded set, as a signal. A short gap, such as a holiday, is bridged. */
function curveOf(set, index, channel) {
  const y = decoded(set, index, channel), known = [...y.keys()].filter((i) => y[i] !== null);
  const kept = known.flatMap((i, n) => (known[n + 1] - i - 1 > Math.max(y.length / 100, 2) ? [i, i + 1, i + 2] : [i]));
  const sparse = known.at(-1) - known[0] > 1.8 * known.length;
  return { x: kept.map((i) => set.x[i]), y: kept.map((i) => y[i]), thinned: set.thinned, sparse };
}

/** A signal for each channel of a row of the data. There are none if the page had no room. */
function seriesOf(row) {
  const { featured, members } = view(), place = featured.rows.indexOf(row), held = row < members.shape[0];
  const detail = ({ shape }) => shape[1] * shape[2], finer = place >= 0 && detail(featured) >= held * detail(members);
  const [set, index] = finer ? [featured, place] : [members, row];
  return span(0, finer || held ? set.shape[1] : 0).map((channel) => curveOf(set, index, channel));
}

/** The lower quartile, median and upper quartile of a cluster that is shown. */
function quartilesOf(cluster, channel, shapes) {
  const set = (shapes ? shown.length : 0) + shown.indexOf(cluster);
  return [0, 1, 2].map((i) => curveOf(view().quartiles, 3 * set + i, channel));
}

const middleHalf = ([low, , high], colour) => bandTrace(low.x, edge(low, 0), edge(high, 1), colour);

/** Samples that lie far apart are dots, since nothing is known of the time between them. */
function lineTrace(signal, color, label, width, more) {
  const line = { line: { color, width: signal.y.length > 500 ? width / 2 : width } };
  const look = signal.sparse ? { mode: "markers", marker: { color, size: 2 + width } } : line;
  return signalTrace(signal, color, label, { ...(!signal.thinned && look), ...more });
}

/** A panel for each channel. A click opens the series. */
function channelPanels(id, tracesOf, { count = data.channels.length, shapes, linear = shapes, height = 9 }) {
  const log = (channel) => data.logarithmic[channel] && !linear;
  const named = (name, channel) => name + (shapes ? ", % of range" : log(channel) ? ", log scale" : "");
  return panels(id, data.channels.slice(0, count).map(named), tracesOf, {
    xaxis: timeAxis(view()), yaxisOf: (channel, traces) => (log(channel) ? logAxis(traces) : { type: "linear" }),
    columns: count === 4 ? 2 : 3, height: count > 1 ? Math.max(5.5, height * 0.6) : height,
    onClick: ({ data: { meta } }) => meta && showSeries(meta.row),
  });
}

/** Left to itself, a short log axis is crowded with labels. */
function logAxis(traces) {
  const [low, high] = extentOf(traces.flatMap(({ y }) => extentOf(y.map(Math.log10)))), decades = high - low;
  return { type: "log", minorloglabels: "complete", dtick: decades > 1.6 ? Math.ceil(decades / 4) : null };
}

/** One series in its own units, over the median and the middle half of its cluster. */
function drawAgainstCluster(id, row) {
  const signals = seriesOf(row), cluster = clusters[row];
  const tracesOf = (channel) => {
    const own = lineTrace(signals[channel], data.colours[cluster], memberLabel(row), 1.8);
    if (!shown.includes(cluster)) return [own];
    const [low, high] = extentOf(signals[channel].y);
    const moved = (y) => (data.scaleFree ? low + ((high - low) * y) / 100 : y);
    const quartiles = quartilesOf(cluster, channel, data.scaleFree).map((signal) => mapKnown(signal, moved));
    return [middleHalf(quartiles, GREY), lineTrace(quartiles[1], GREY, "its cluster's median", 1), own];
  };
  if (!signals.length) return Plotly.purge(id);
  return channelPanels(id, tracesOf, { count: signals.length, linear: data.scaleFree });
}
