// The charts of the cluster page. Its data come from dtc/report/page_data.py.

const DAY_MS = 86400e3;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const chosen = (name) => document.querySelector(`input[name=${name}]:checked`).value;
const showsShapes = () => chosen("scale") === "shapes";
const memberLabel = (row) => `${plain(data.ids[row])}<br>${plain(data.names[data.clusters[row]])}`;
const scaled = new Map(); // the charts that have been drawn, and follow the choice of scale

function whenSeenOrRescaled(id, draw) {
  whenSeen(id, () => (scaled.set(id, draw), draw()));
}

function memberTrace(row, channel, line, more) {
  const { x, curves } = seriesOf(row);
  const y = showsShapes() ? inPercentOfRange(curves[channel]) : curves[channel];
  return lineTrace(x, y, memberLabel(row), line, { meta: { row }, ...more });
}

function drawOverview() {
  const shapes = showsShapes(), medians = chosen("line") === "median";
  const tracesOf = (channel) => {
    const each = data.shown.map((cluster, place) => {
      const color = data.colours[cluster], quartiles = quartilesOf(cluster, channel, shapes);
      if (!medians) return [null, memberTrace(data.typical[place][0], channel, { color, width: 1.6 })];
      const median = lineTrace(data.quartiles.x, quartiles[1], plain(data.names[cluster]), { color, width: 2.4 });
      return [data.shown.length <= 8 && middleHalf(quartiles, color, 0.14), median];
    });
    return [...each.map(([band]) => band), ...each.map(([, line]) => line)].filter(Boolean);
  };
  const columns = data.channels.length > 3 ? 2 : 1;
  return channelPanels("overview", tracesOf, { columns, shapes, onClick: showSeries });
}

function typicalTraces(place, channel) {
  const cluster = data.shown[place], color = data.colours[cluster];
  const members = data.typical[place].map((row, rank) =>
    memberTrace(row, channel, { color, width: rank ? 1 : 2 }, { opacity: rank ? 0.5 : 1 }));
  return [middleHalf(quartilesOf(cluster, channel, showsShapes()), GREY, 0.16), ...members.reverse()];
}

function drawTypical(place) {
  // Clusters share an axis, unless that would flatten this one. A cluster of no events is flat.
  const rangeOf = (channel, log) => {
    const [low, high] = extentOf(data.shown.flatMap((_, other) => typicalTraces(other, channel)), log);
    const own = extentOf(typicalTraces(place, channel), log), pad = (high - low) / 25;
    if (pad > 0 && (data.events || own[1] - own[0] > (high - low) / 4)) return [low - pad, high + pad];
  };
  const options = { columns: data.channels.length > 3 ? 2 : 1, shapes: showsShapes(), rangeOf, onClick: showSeries };
  return channelPanels(`typical-${place}`, (channel) => typicalTraces(place, channel), options);
}

function drawHeat(place) {
  const { rows, shades, x } = data.heat;
  const own = [...rows.keys()].filter((i) => data.clusters[rows[i]] === data.shown[place]);
  const width = Math.max(...own.map((i) => shades[i].findLastIndex((shade) => shade !== 255))) + 1;
  const trace = {
    type: "heatmap", x: x.slice(0, width), z: own.map((i) => Array.from(shades[i].slice(0, width), (shade) => (shade === 255 ? null : shade))),
    text: own.map((i) => Array(width).fill(plain(data.ids[rows[i]]))),
    hovertemplate: "%{text}<br>%{x}<extra></extra>", hoverongaps: false, zmin: 0, zmax: 254, showscale: false,
    colorscale: [[0, "#fffaeb"], [0.33, "#fcbe64"], [0.67, "#d74632"], [1, "#4b0a46"]],
  };
  const yaxis = { autorange: "reversed", showticklabels: false, ticks: "", showgrid: false, title: { text: `${own.length} of its members` } };
  const layout = { xaxis: timeAxis(true), yaxis, margin: { l: 24, r: 12, t: 12, b: 40 } };
  return chart(`heat-${place}`, [trace], layout, (point) => showSeries(rows[own[point.y]]));
}

/** One series in its own units, over the median and the middle half of its cluster. */
function drawAgainstCluster(id, row) {
  const { x, curves } = seriesOf(row), cluster = data.clusters[row];
  const tracesOf = (channel) => {
    const own = lineTrace(x, curves[channel], memberLabel(row), { color: data.colours[cluster], width: 1.8 });
    if (!data.shown.includes(cluster)) return [own];
    let quartiles = quartilesOf(cluster, channel, data.scaleFree);
    if (data.scaleFree) {
      const [low, high] = extentOf([own]);
      quartiles = quartiles.map((curve) => mapKnown(curve, (percent) => low + ((high - low) * percent) / 100));
    }
    const line = { color: GREY, width: 1, dash: "dot" };
    return [middleHalf(quartiles, GREY, 0.16), lineTrace(data.quartiles.x, quartiles[1], "", line, { hoverinfo: "skip", hovertemplate: "" }), own];
  };
  return channelPanels(id, tracesOf, { channels: curves.length, columns: Math.min(3, curves.length), linear: data.scaleFree });
}

function showSeries(row) {
  const series = seriesOf(row), cluster = data.clusters[row];
  const remarks = [`${data.names[cluster]}, probability ${data.percent[row]}%`];
  if (!series) remarks.push("the page had no room for this series");
  else if (series.x.length < data.length) remarks.push(`drawn from ${series.x.length} of its ${data.length.toLocaleString("en")} points`);
  byId("viewer").hidden = false;
  byId("viewer-title").textContent = data.ids[row];
  byId("viewer-about").replaceChildren(clusterTag(cluster), remarks.join("; "));
  return series ? drawAgainstCluster("viewer-chart", row) : Plotly.purge("viewer-chart");
}

function drawWindows() {
  const { rows, starts, ends, perDay } = data.windows;
  const groups = Array.from(rows, (row) => data.clusters[row]);
  const stretches = { starts, ends, groups, colours: data.colours, label: (i) => memberLabel(rows[i]) };
  const draw = [timeline, calendar][perDay] ?? dayByDay;
  return draw("windows", stretches, (i) => showSeries(rows[i]));
}

/** A column for each day, and in it a cell for each of that day's windows. */
function dayByDay(id, { starts, groups, colours, label }, onClick) {
  const { perDay } = data.windows, hop = DAY_MS / perDay;
  const times = starts.map((start) => Date.parse(`${start.slice(0, 23)}Z`));
  const first = Math.floor(times[0] / DAY_MS), days = Math.floor(times.at(-1) / DAY_MS) - first + 1;
  const each = (value) => {
    const cells = Array.from({ length: perDay }, () => Array(days).fill(null));
    times.forEach((time, i) => {
      const day = Math.floor(time / DAY_MS);
      cells[Math.floor((time - day * DAY_MS) / hop)][day - first] = value(i);
    });
    return cells;
  };
  const x = Array.from({ length: days + 1 }, (_, day) => new Date((first + day) * DAY_MS).toISOString().slice(0, 10));
  const offset = ((times[0] - first * DAY_MS) % hop) / hop;
  const y = Array.from({ length: perDay + 1 }, (_, slot) => (24 * (slot + offset)) / perDay);
  const trace = groupCells(each((i) => groups[i]), colours, { x, y, text: each(label), customdata: each((i) => i) });
  const yaxis = { autorange: "reversed", dtick: 6, ticksuffix: ":00", showgrid: false };
  return chart(id, [trace], { xaxis: { showgrid: false }, yaxis }, (point) => onClick(point.customdata));
}

function drawMap() {
  const { rows, points: [x, y] } = data.map, unusual = new Set(data.unusual);
  const each = (value) => Array.from(rows, value);
  const size = rows.length > 400 ? 5 : 8;
  const marker = {
    color: each((row) => data.colours[data.clusters[row]]), size: each((row) => (unusual.has(row) ? size + 3 : size)),
    opacity: 0.75, line: { color: "#000", width: each((row) => (unusual.has(row) ? 1.5 : 0)) },
  };
  const trace = { x, y, mode: "markers", marker, text: each(memberLabel), hoverinfo: "text" };
  const bare = { showticklabels: false, showgrid: false, showline: true, mirror: true, linecolor: "#d8dee4" };
  const layout = { xaxis: bare, yaxis: { ...bare, scaleanchor: "x" }, margin: { l: 2, r: 2, t: 12, b: 2 } };
  return chart("map", [trace], layout, (point) => showSeries(rows[point.pointIndex]));
}

function drawEvidence() {
  const color = data.evidence.map(([k]) => (k === data.names.length ? "#1c2128" : "#b6bfc9"));
  const trace = {
    type: "bar", x: data.evidence.map(([k]) => String(k)), y: data.evidence.map(([, score]) => score), marker: { color },
    hovertemplate: "%{x} clusters: %{y:.2f}<extra></extra>",
  };
  const tickvals = data.evidence.map(([k]) => k).filter((k) => k <= 10 || k === 15 || k % 10 === 0).map(String);
  const xaxis = { type: "category", tickangle: 0, tickvals, title: { text: "number of clusters" } };
  return chart("evidence", [trace], { xaxis, yaxis: { title: { text: "evidence" } } });
}

whenSeenOrRescaled("overview", drawOverview);
if (data.windows) whenSeen("windows", drawWindows);
data.shown.forEach((_, place) => {
  whenSeenOrRescaled(`typical-${place}`, () => drawTypical(place));
  whenSeen(`heat-${place}`, () => drawHeat(place));
});
data.unusual.forEach((row, rank) => whenSeen(`unusual-${rank}`, () => drawAgainstCluster(`unusual-${rank}`, row)));
whenSeen("map", drawMap);
if (data.evidence.length) whenSeen("evidence", drawEvidence);
listMembers(showSeries);

const closeViewer = () => (byId("viewer").hidden = true);
byId("viewer-close").onclick = closeViewer;
addEventListener("keydown", (event) => event.key === "Escape" && closeViewer());
for (const button of document.querySelectorAll("[data-row]")) button.onclick = () => showSeries(+button.dataset.row);
for (const input of document.getElementsByName("line")) input.onchange = drawOverview;
for (const input of document.getElementsByName("scale")) input.onchange = () => scaled.forEach((draw) => draw());

/** The same strip as a chart of its own. `onClick` is given i. */
function timeline(id, stretches, onClick = null) {
  const layout = { yaxis: { visible: false, fixedrange: true }, margin: { l: 12, r: 12, t: 24, b: 30 } };
  return chart(id, [timelineTrace(stretches)], layout, onClick && ((point) => onClick(point.customdata)));
}

/** A cell for each day, in a column for each week. `starts` are dates; the rest is as above. */
function calendar(id, { starts, groups, colours, label }, onClick = null) {
  const MONDAY = 4; // 5 January 1970
  const days = starts.map((start) => Date.parse(start.slice(0, 10)) / DAY_MS - MONDAY);
  const first = Math.floor(days[0] / 7);
  const weeks = Math.floor(days.at(-1) / 7) - first + 1;
  const each = (value) => {
    const cells = WEEKDAYS.map(() => Array(weeks).fill(null));
    days.forEach((day, i) => {
      const week = Math.floor(day / 7);
      if (groups[i] >= 0) cells[day - 7 * week][week - first] = value(i);
    });
    return cells;
  };
  const edge = (_, week) => new Date((7 * (first + week) + MONDAY) * DAY_MS).toISOString().slice(0, 10);
  const gap = weeks > 200 ? 0 : 1;
  const trace = groupCells(each((i) => groups[i]), colours, {
    x: Array.from({ length: weeks + 1 }, edge), y: WEEKDAYS, xgap: gap, ygap: 1,
    text: each(label), customdata: each((i) => i),
  });
  const layout = {
    xaxis: { showgrid: false },
    yaxis: { autorange: "reversed", showgrid: false, fixedrange: true, dtick: 1 },
    margin: { l: 40, r: 12, t: 24, b: 30 },
  };
  return chart(id, [trace], layout, onClick && ((point) => onClick(point.customdata)));
}
