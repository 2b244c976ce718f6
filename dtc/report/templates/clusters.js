// The charts of the cluster page. Its data come from dtc/report/page_data.py.

function memberTrace(row, channel, width, more) {
  const signal = seriesOf(row)[channel], [low, high] = extentOf([signal]);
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
  const traces = shown.map((c, i) => lineTrace(curveOf(curves, i), data.colours[c], `Cluster ${c}`, 1.8));
  const options = { xaxis: timeAxis(grouping), height: 9, yaxisOf: () => log && logAxis(extentOf(traces, true)) };
  return panels(id, [name + (curves.thinned ? ", as bands" : "")], () => traces, options);
}

/** Or how each pair of series moves together, with the clusters' colours down the side. */
function drawCorrelations(id, { clusters: labels, rows, correlations }) {
  const ids = Array.from(rows, (row) => plain(data.ids[row], 16));
  const cells = {
    type: "heatmap", z: correlations.map((line, i) => Array.from(line, (r, j) => (i === j ? null : r))),
    colorscale: HEAT, colorbar: { thickness: 8, outlinewidth: 0 }, hoverongaps: false,
    text: ids.map((one) => ids.map((other) => `${one} and ${other}`)), hovertemplate: "%{text}: %{z:.2f}<extra></extra>",
  };
  const side = { x: [-1.2 - ids.length / 30, -1], hoverinfo: "skip" };
  const traces = [cells, groupCells(Array.from(rows, (row) => [labels[row]]), data.colours, side)];
  const axis = { tickvals: ids[24] ? [] : [...ids.keys()], ticktext: ids, tickfont: { size: 9 }, showgrid: false };
  byId(id).style.height = "19rem";
  return chart(id, traces, { xaxis: axis, yaxis: { ...axis, autorange: "reversed" }, margin: { l: 4, t: 4, b: 4 } });
}

function typicalTraces(place, channel) {
  const member = (row, rank) => memberTrace(row, channel, rank ? 1 : 2, { opacity: rank ? 0.5 : 1 });
  const band = middleHalf(quartilesOf(shown[place], channel, picked("scale")), GREY);
  return [band, ...data.typical[place].map(member).reverse()];
}

function drawTypical(id, place) {
  // Clusters share an axis, unless that would flatten this one. A cluster of no events is flat.
  const rangeOf = (channel, log) => {
    const [low, high] = extentOf(shown.flatMap((_, other) => typicalTraces(other, channel)), log);
    const own = extentOf(typicalTraces(place, channel), log), pad = (high - low) / 25;
    if (pad > 0 && (data.events || own[1] - own[0] > (high - low) / 4)) return [low - pad, high + pad];
  };
  return channelPanels(id, (channel) => typicalTraces(place, channel), { shapes: picked("scale"), rangeOf });
}

function drawHeat(id, cluster) {
  const { rows, shades, x } = data.heat, own = [...rows.keys()].filter((i) => clusters[rows[i]] === cluster);
  const width = Math.max(...own.map((i) => shades[i].findLastIndex((shade) => shade !== 255))) + 1;
  const trace = {
    type: "heatmap", x: x.slice(0, width), colorscale: HEAT, zmin: 0, zmax: 254, showscale: false, hoverongaps: false,
    z: own.map((i) => Array.from(shades[i].slice(0, width), (shade) => (shade === 255 ? null : shade))),
    text: own.map((i) => Array(width).fill(plain(data.ids[rows[i]]))), hovertemplate: "%{text}<br>%{x}<extra></extra>",
  };
  const xaxis = { ...timeAxis(data.heat), nticks: 5, showgrid: false }, yaxis = { autorange: "reversed", visible: false };
  return chart(id, [trace], { xaxis, yaxis }, (point) => showSeries(rows[own[point.y]]));
}

function drawMap(id) {
  const { rows, points: [x, y] } = data.map, unusual = new Set(data.unusual), size = rows.length > 400 ? 5 : 8;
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
  grouping: (id, i) => (data.groupings[i].curves ? drawGrouping : drawCorrelations)(id, data.groupings[i]),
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
