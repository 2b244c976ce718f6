// When each cluster's windows lie.

/** A strip, coloured by these labels of the series. */
function drawTimeline(id, labels, top) {
  const { rows, starts, ends } = data.windows, groups = Array.from(rows, (row) => labels[row]);
  const trace = timelineTrace({ starts, ends, groups, colours: data.colours, label: (i) => plain(data.ids[rows[i]]) });
  const axes = { yaxis: { visible: false, fixedrange: true }, xaxis: { showgrid: false, tickangle: 0 } };
  const onClick = (point) => showSeries(rows[point.customdata]);
  return chart(id, [trace], { ...axes, margin: { l: 20, r: 20, t: top, b: 30 } }, onClick);
}

/** Days lie in a column for each week, and parts of days in a column for each day. */
function drawCalendar(id) {
  const { starts, perDay } = data.windows, DAY = 86400e3, MONDAY = 4 * DAY; // 5 January 1970
  const weekly = perDay === 1, height = weekly ? 7 : perDay, hop = DAY / perDay;
  const places = starts.map((start) => (Date.parse(`${start.slice(0, 23)}Z`) - MONDAY) / hop);
  const first = Math.floor(places[0] / height) * height, width = Math.floor((places.at(-1) - first) / height) + 1;
  const rows = new Map(places.map((place, row) => [Math.floor(place) - first, row]));
  const cells = span(0, height).map((y) => span(0, width).map((x) => rows.get(x * height + y) ?? null));
  const each = (value) => cells.map((own) => own.map((row) => (row === null ? null : value(row))));
  const dateOf = (x) => new Date((first + x * height) * hop + MONDAY).toISOString().slice(0, 10);
  const hours = span(0, perDay + 1).map((slot) => (24 * (slot + (places[0] % 1))) / perDay);
  const trace = groupCells(each((row) => clusters[row]), data.colours, {
    x: span(0, width + 1).map(dateOf), y: weekly ? "Mon Tue Wed Thu Fri Sat Sun".split(" ") : hours,
    xgap: +(byId(id).clientWidth > 6 * width), ygap: +(height < 25), text: each(memberLabel), customdata: cells,
  });
  const ticks = weekly ? { dtick: 1 } : { dtick: 6, ticksuffix: ":00" };
  const yaxis = { autorange: "reversed", showgrid: false, fixedrange: true, ...ticks };
  return chart(id, [trace], { xaxis: { showgrid: false }, yaxis }, (point) => showSeries(point.customdata));
}
