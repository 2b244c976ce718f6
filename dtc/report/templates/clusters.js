// The charts of the cluster page. Its data come from dtc/report/clusters_page.py.

function memberTrace(row, channel, width, more) {
  const signal = seriesOf(row)[channel], [low, high] = extentOf(signal.y);
  const scaled = (y) => (picked("scale") ? Math.round((1000 * (y - low)) / (high - low || 1)) / 10 : y);
  const colour = data.colours[clusters[row]];
  return lineTrace(mapKnown(signal, scaled), colour, memberLabel(row), width, { meta: { row }, ...more });
}

function drawOverview(id) {
  const shapes = picked("scale"), medians = picked("line"), banded = medians && shown.length <= 8;
  const median = (quartiles, colour, cluster) => lineTrace(quartiles[1], colour, plain(data.names[cluster]), 2.4);
  const tracesOf = (channel) => {
    if (!medians) return data.typical.map(([row]) => memberTrace(row, channel, 1.6));
    const each = (trace) => shown.map((c) => trace(quartilesOf(c, channel, shapes), data.colours[c], c));
    return [...(banded ? each(middleHalf) : []), ...each(median)];
  };
  const choices = ["line", "view"].map((name) => byId(name)?.selectedOptions[0].text);
  const remarks = [...choices, view().quartiles.thinned && `Each curve's ${asBand()}`];
  byId("caption").textContent = `${remarks.filter(Boolean).join(". ")}.`;
  return channelPanels(id, tracesOf, { shapes, height: 17 });
}

/** What a grouping compared: a curve for each cluster. */
function drawGrouping(id, grouping) {
  const { shown, curves, name, log } = grouping;
  const traces = shown.map((c, i) => lineTrace(curveOf(curves, i, 0), data.colours[c], `Cluster ${c}`, 1.8));
  const options = { xaxis: timeAxis(grouping), height: 9, yaxisOf: () => log && logAxis(traces) };
  return panels(id, [name + (curves.thinned ? ", as bands" : "")], () => traces, options);
}

function drawTypical(id, place) {
  const tracesOf = (channel) => {
    const member = (row, rank) => memberTrace(row, channel, rank ? 1 : 2, { opacity: rank ? 0.5 : 1 });
    const band = middleHalf(quartilesOf(shown[place], channel, picked("scale")), GREY);
    return [band, ...data.typical[place].map(member).reverse()];
  };
  return channelPanels(id, tracesOf, { shapes: picked("scale") });
}

function drawHeat(id, cluster) {
  const { rows, shades, x } = data.heat, own = [...rows.keys()].filter((i) => clusters[rows[i]] === cluster);
  const width = Math.max(...own.map((i) => shades[i].findLastIndex(Number.isFinite))) + 1;
  const z = own.map((i) => Array.from(shades[i].slice(0, width)));
  const text = own.map((i) => Array(width).fill(plain(data.ids[rows[i]])));
  const trace = { ...CELLS, x: x.slice(0, width), z, text, colorscale: HEAT, zmin: 0, zmax: 1, hoverinfo: "x+text" };
  const xaxis = { ...timeAxis(data.heat), nticks: 5, showgrid: false }, yaxis = { autorange: "reversed", visible: false };
  return chart(id, [trace], { xaxis, yaxis }, (point) => showSeries(rows[own[point.y]]));
}

function drawMap(id) {
  const { rows, x, y } = data.map, unusual = new Set(data.unusual), size = rows.length > 400 ? 5 : 8;
  const each = (value) => Array.from(rows, value);
  const marker = {
    color: each((row) => data.colours[clusters[row]]), symbol: each((row) => (examples.has(row) ? "star" : "circle")),
    size: each((row) => size + 8 * examples.has(row) + 5 * unusual.has(row)),
    opacity: 0.8, line: { color: GREY, width: each((row) => 2.5 * unusual.has(row)) },
  };
  const trace = { x, y, mode: "markers", marker, text: each(memberLabel), hoverinfo: "text" };
  const bare = { showticklabels: false, showgrid: false, showline: true, mirror: true };
  const layout = { xaxis: bare, yaxis: { ...bare, scaleanchor: "x" }, margin: { l: 2, r: 2, t: 12, b: 2 } };
  return chart(id, [trace], layout, (point) => showSeries(rows[point.pointIndex]));
}

function drawEvidence(id) {
  const x = data.evidence.map(([k]) => String(k)), y = data.evidence.map(([, score]) => score);
  const marker = { color: x.map((k) => (+k === data.names.length ? data.colours[0] : `${GREY}88`)) };
  const tickvals = x.filter((k) => k <= 10 || k % 10 === 0), title = { text: "number of clusters" };
  const trace = { type: "bar", x, y, marker, hovertemplate: "%{x} clusters: %{y:.2f}<extra></extra>" };
  return chart(id, [trace], { xaxis: { type: "category", tickangle: 0, tickvals, title } });
}

const HEAT = [[0, "#fffaeb"], [0.33, "#fcbe64"], [0.67, "#d74632"], [1, "#4b0a46"]];
// A chart's id is its kind, and then its number if there are several.
const KINDS = {
  overview: drawOverview, typical: drawTypical, map: drawMap, evidence: drawEvidence,
  windows: (id) => (data.windows.perDay ? drawCalendar(id) : drawTimeline(id, clusters, 22)),
  grouping: (id, i) => drawGrouping(id, data.groupings[i]),
  strip: (id, i) => drawTimeline(id, data.groupings[i].clusters, 0),
  heat: (id, i) => drawHeat(id, shown[i]),
  suggested: (id, i) => drawAgainstCluster(id, data.suggested[i]),
  unusual: (id, i) => drawAgainstCluster(id, data.unusual[i]),
};
for (const { id } of document.querySelectorAll(".chart:not(#viewer-chart)")) {
  const [kind, number] = id.split("-");
  whenSeen(id, () => KINDS[kind](id, +number));
}
for (const id of ["line", "scale", "view"]) byId(id)?.addEventListener("change", redraw);
