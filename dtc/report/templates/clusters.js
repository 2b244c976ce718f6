// The charts of the cluster page. Its data come from dtc/report/page_data.py.

function memberTrace(row, channel, width, more) {
  const signal = seriesOf(row)[channel], [low, high] = extentOf([signal]);
  const drawn = picked("scale") ? mapKnown(signal, (y) => Math.round((1000 * (y - low)) / (high - low || 1)) / 10) : signal;
  return lineTrace(drawn, data.colours[clusters[row]], memberLabel(row), width, { meta: { row }, ...more });
}

function drawOverview() {
  const shapes = picked("scale"), medians = picked("line"), banded = medians && data.shown.length <= 8;
  const tracesOf = (channel) => {
    if (!medians) return data.typical.map(([row]) => memberTrace(row, channel, 1.6));
    const each = (trace) => data.shown.map((cluster) => trace(quartilesOf(cluster, channel, shapes), data.colours[cluster], cluster));
    return [...(banded ? each(middleHalf) : []), ...each(([, median], colour, cluster) => lineTrace(median, colour, plain(data.names[cluster]), 2.4))];
  };
  byId("caption").textContent = [
    medians ? `Each cluster's median${banded ? ", and the middle half of its members" : ""}.` : "A typical member of each cluster.",
    view().about,
    view().quartiles.thinned ? `The series have ${counted(view().length)} points, so each is drawn as a band from the lowest to the highest value of each stretch.` : "",
  ].join(" ");
  return channelPanels("overview", tracesOf, { shapes, height: 17 });
}

/** What a grouping compared: a curve for each cluster, or how pairs of series move together. */
function drawGrouping(id, grouping) {
  const { clusters: labels, shown, curves, name, log, rows, correlations } = grouping;
  if (!correlations) {
    const traces = shown.map((cluster, i) => lineTrace(curveOf(curves, i), data.colours[cluster], `Cluster ${cluster}`, 1.8));
    return panels(id, [name + (curves.thinned ? ", as bands" : "")], () => traces, { xaxis: { ...timeAxis(grouping), nticks: 5 }, height: 9, yaxisOf: () => log && logAxis(extentOf(traces, true)) });
  }
  const ids = Array.from(rows, (row) => plain(data.ids[row], 16)), places = [...ids.keys()], few = ids.length <= 24;
  const cells = {
    type: "heatmap", z: correlations, zmin: -1, zmax: 1, colorscale: "RdBu", showscale: false,
    text: ids.map((one) => ids.map((other) => `${one} and ${other}`)), hovertemplate: "%{text}: %{z:.2f}<extra></extra>",
  };
  const edge = groupCells(Array.from(rows, (row) => [labels[row]]), data.colours, { x: [-1.2 - ids.length / 20, -1], hoverinfo: "skip" });
  const axis = { tickvals: few ? places : [], ticktext: ids, tickfont: { size: 9 }, showgrid: false };
  byId(id).style.height = few ? "19rem" : "15rem";
  return chart(id, [cells, edge], { xaxis: axis, yaxis: { ...axis, autorange: "reversed" }, margin: { l: 4, r: 4, t: 4, b: 4 } });
}

function typicalTraces(place, channel) {
  const members = data.typical[place].map((row, rank) => memberTrace(row, channel, rank ? 1 : 2, { opacity: rank ? 0.5 : 1 }));
  return [middleHalf(quartilesOf(data.shown[place], channel, picked("scale")), GREY), ...members.reverse()];
}

function drawTypical(place) {
  // Clusters share an axis, unless that would flatten this one. A cluster of no events is flat.
  const rangeOf = (channel, log) => {
    const [low, high] = extentOf(data.shown.flatMap((_, other) => typicalTraces(other, channel)), log);
    const own = extentOf(typicalTraces(place, channel), log), pad = (high - low) / 25;
    if (pad > 0 && (data.events || own[1] - own[0] > (high - low) / 4)) return [low - pad, high + pad];
  };
  return channelPanels(`typical-${place}`, (channel) => typicalTraces(place, channel), { shapes: picked("scale"), rangeOf });
}

function drawHeat(place) {
  const { rows, shades, x } = data.heat;
  const own = [...rows.keys()].filter((i) => clusters[rows[i]] === data.shown[place]);
  const width = Math.max(...own.map((i) => shades[i].findLastIndex((shade) => shade !== 255))) + 1;
  const trace = {
    type: "heatmap", x: x.slice(0, width), z: own.map((i) => Array.from(shades[i].slice(0, width), (shade) => (shade === 255 ? null : shade))),
    text: own.map((i) => Array(width).fill(plain(data.ids[rows[i]]))),
    hovertemplate: "%{text}<br>%{x}<extra></extra>", hoverongaps: false, zmin: 0, zmax: 254, showscale: false,
    colorscale: [[0, "#fffaeb"], [0.33, "#fcbe64"], [0.67, "#d74632"], [1, "#4b0a46"]],
  };
  const yaxis = { autorange: "reversed", showticklabels: false, ticks: "", showgrid: false, title: { text: `${own.length} of its members` } };
  return chart(`heat-${place}`, [trace], { xaxis: { ...timeAxis(data.heat), nticks: 5 }, yaxis, margin: { l: 24, r: 12, t: 22, b: 40 } }, (point) => showSeries(rows[own[point.y]]));
}

function drawMap() {
  const { rows, points: [x, y] } = data.map, unusual = new Set(data.unusual), size = rows.length > 400 ? 5 : 8;
  const each = (value) => Array.from(rows, value);
  const marker = {
    color: each((row) => data.colours[clusters[row]]), opacity: 0.8, symbol: each((row) => (examples.has(row) ? "star" : "circle")),
    size: each((row) => size + 8 * examples.has(row) + 4 * unusual.has(row)), line: { color: GREY, width: each((row) => 2.5 * unusual.has(row)) },
  };
  const bare = { showticklabels: false, showgrid: false, showline: true, mirror: true };
  const layout = { xaxis: bare, yaxis: { ...bare, scaleanchor: "x" }, margin: { l: 2, r: 2, t: 12, b: 2 } };
  return chart("map", [{ x, y, mode: "markers", marker, text: each(memberLabel), hoverinfo: "text" }], layout, (point) => showSeries(rows[point.pointIndex]));
}

function drawEvidence() {
  const counts = data.evidence.map(([k]) => k), color = counts.map((k) => (k === data.names.length ? data.colours[0] : `${GREY}88`));
  const trace = { type: "bar", x: counts.map(String), y: data.evidence.map(([, score]) => score), marker: { color, line: { width: 0 } }, hovertemplate: "%{x} clusters: %{y:.2f}<extra></extra>" };
  const xaxis = { type: "category", tickangle: 0, tickvals: counts.filter((k) => k <= 10 || k === 15 || k % 10 === 0).map(String), title: { text: "number of clusters" } };
  return chart("evidence", [trace], { xaxis, yaxis: { title: { text: "evidence" } } });
}

whenSeen("overview", drawOverview);
if (data.windows) whenSeen("windows", () => (data.windows.perDay ? drawCalendar("windows") : drawTimeline("windows", clusters, 22)));
data.groupings.forEach((grouping, i) => {
  if (byId(`grouping-${i}`)) whenSeen(`grouping-${i}`, () => drawGrouping(`grouping-${i}`, grouping));
  if (byId(`strip-${i}`)) whenSeen(`strip-${i}`, () => drawTimeline(`strip-${i}`, grouping.clusters, 0));
});
data.shown.forEach((_, place) => {
  whenSeen(`typical-${place}`, () => drawTypical(place));
  whenSeen(`heat-${place}`, () => drawHeat(place));
});
for (const part of ["suggested", "unusual"]) data[part].forEach((row, i) => whenSeen(`${part}-${i}`, () => drawAgainstCluster(`${part}-${i}`, row)));
whenSeen("map", drawMap);
if (data.evidence.length) whenSeen("evidence", drawEvidence);

const refreshList = listMembers();
if (data.suggested.length) takeAnswers(refreshList);
for (const button of document.querySelectorAll("[data-row]")) button.onclick = () => showSeries(+button.dataset.row);
for (const id of ["line", "scale", "whole"]) byId(id)?.addEventListener("change", redraw);
