// When each cluster's windows lie.

const DAY_MS = 86400e3;
const isoDay = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** A strip, coloured by these labels of the series. */
function drawTimeline(id, labels, margin) {
  const { rows, starts, ends } = data.windows, groups = Array.from(rows, (row) => labels[row]);
  const trace = timelineTrace({ starts, ends, groups, colours: data.colours, label: (i) => plain(data.ids[rows[i]]) });
  const layout = { yaxis: { visible: false, fixedrange: true }, xaxis: { showgrid: false, tickangle: 0 }, margin: { l: 16, r: 16, t: margin, b: 30 } };
  return chart(id, [trace], layout, (point) => showSeries(rows[point.customdata]));
}

/** Days lie in a column for each week, and parts of days in a column for each day. */
function drawCalendar(id) {
  const { starts, perDay } = data.windows, MONDAY = 4; // 5 January 1970
  const [height, days] = perDay === 1 ? [7, 7] : [perDay, 1], hop = DAY_MS / perDay;
  const times = starts.map((start) => Date.parse(`${start.slice(0, 23)}Z`) - MONDAY * DAY_MS);
  const cells = times.map((time) => Math.floor(time / hop)), first = Math.floor(cells[0] / height);
  const width = Math.floor(cells.at(-1) / height) - first + 1;
  const each = (value) => {
    const grid = Array.from({ length: height }, () => Array(width).fill(null));
    cells.forEach((cell, row) => (grid[(cell - first * height) % height][Math.floor(cell / height) - first] = value(row)));
    return grid;
  };
  const x = Array.from({ length: width + 1 }, (_, column) => isoDay(days * (first + column) + MONDAY));
  const hours = Array.from({ length: perDay + 1 }, (_, slot) => (24 * (slot + times[0] / hop - cells[0])) / perDay);
  const y = perDay === 1 ? ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"] : hours, gap = +(byId(id).clientWidth > 6 * width);
  const trace = groupCells(each((row) => clusters[row]), data.colours, { x, y, xgap: gap, ygap: +(height < 25), text: each(memberLabel), customdata: each((row) => row) });
  const yaxis = { autorange: "reversed", showgrid: false, fixedrange: true, ...(perDay === 1 ? { dtick: 1 } : { dtick: 6, ticksuffix: ":00" }) };
  return chart(id, [trace], { xaxis: { showgrid: false }, yaxis }, (point) => showSeries(point.customdata));
}
