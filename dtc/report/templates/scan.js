// The scan's page. A row is an event: first those that were missed, then the candidates by rank.

const HEADINGS = {
  rank: "rank", time_utc: "time (UTC)", score: "score", chance_per_hour: "by chance (per hour)",
  duration_s: "duration (s)", peak_to_peak_nt: "peak to peak (nT)", b_rise_nt: "rise in |B| (nT)",
  probe: "probe", status: "your list",
};
const TICK_SECONDS = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600, 43200];
const { rows, missed, edges, starts, colours } = data;
const total = data.places.length, labels = remembered() ?? [];
const known = (value) => !isBlank(value);
const colourOf = (row) => colours[data.probeOf[data.firsts[row]]];
const timeOf = (row) => rows.time_utc[row].replace("T", " ").replace("Z", " UTC");
const titleOf = (row) => `${row < missed ? "Missed:" : `${rows.rank[row]}.`} ${timeOf(row)}, ${rows.probe[row]}`;

function caption(row) {
  const it = Object.fromEntries(Object.entries(rows).map(([name, values]) => [name, values[row]]));
  const delays = data.probes.map((probe) => [probe, it[`delay_${probe}_s`]]).filter(([, delay]) => delay);
  const rate = `${it.chance_per_hour} times an hour${it.chance_per_hour > 0.01 ? "" : " or fewer"}`;
  const outside = it.magnetopause_distance_re, side = `${Math.abs(outside)} ${outside < 0 ? "inside" : "outside"}`;
  return [
    row >= missed && `Score ${it.score}, which chance reaches ${rate}; ${it.polarity}.`,
    `${it.peak_to_peak_nt} nT peak to peak in ${it.duration_s} s.`,
    `The rise in |B| is ${it.b_rise_nt} nT, and the core field is ${it.core_field_nt} nT.`,
    known(it.mva_ratio) && `Minimum variance along (${it.mva_x}, ${it.mva_y}, ${it.mva_z}), ratio ${it.mva_ratio}.`,
    known(outside) && `At (${it.x_gsm_re}, ${it.y_gsm_re}, ${it.z_gsm_re}) Earth radii GSM, ${side} the magnetopause model.`,
    ...delays.map(([probe, delay]) => `${probe} saw it ${Math.abs(delay)} s ${delay < 0 ? "earlier" : "later"}.`),
    it.near_edge && "It is near a gap or an end of the data, so more data could change its score.",
    it.status === "found" && `Your list has it at ${it.listed_utc}.`,
  ].filter(Boolean).join(" ");
}

/** B_L, B_M, B_N and |B| of one trace, in nT, and their times in durations from its centre. */
function fieldOf(trace) {
  const [whole, later] = data.fields, past = trace - whole.shape[0];
  const b = span(0, 4).map((component) => (past < 0 ? decoded(whole, trace, component) : decoded(later, past, component)));
  return { b, offsets: b[0].map((_, i) => (6 * i) / (b[0].length - 1) - 3) };
}

function drawEvent(id, row) {
  const traces = span(data.firsts[row], data.firsts[row + 1]), fields = traces.map(fieldOf);
  const lines = (i) => traces.map((trace, j) => {
    const x = fields[j].offsets.map((offset) => offset * data.durations[trace] + data.delays[trace]);
    const hovertemplate = `${plain(data.probes[data.probeOf[trace]])}: %{y:.1f} nT at %{x:.1f} s<extra></extra>`;
    return signalTrace({ x, y: fields[j].b[i] }, colours[data.probeOf[trace]], "", { hovertemplate });
  });
  const half = data.durations[traces[0]] / 2;
  const shade = { x0: -half, x1: half, yref: "paper", y0: 0, y1: 1, fillcolor: `${GREY}30`, line: { width: 0 } };
  const xaxis = { range: [-6 * half, 6 * half], title: { text: "seconds from the centre", standoff: 4 } };
  const names = ["B_L (nT)", "B_M (nT)", "B_N (nT)", "|B| (nT)"];
  const drawn = panels(id, names, lines, { xaxis, height: 4.8, layout: { shapes: [shade] } });
  return Promise.all([drawn, drawHodograms(`${id}-hodograms`, row, fields[0])]);
}

/** The field from start to end along its axes of variance, all on one scale. */
function drawHodograms(id, row, { b, offsets }) {
  const inside = span(0, offsets.length).filter((i) => Math.abs(offsets[i]) <= 0.5 && known(b[0][i]));
  const along = ([l, m, n]) => inside.map((i) => l * b[0][i] + m * b[1][i] + n * b[2][i]);
  const [most, ...others] = data.axes[row].map(along);
  const half = 0.58 * Math.max(...[most, ...others].map(extentOf).map(([low, high]) => high - low));
  const around = ([low, high]) => [(low + high) / 2 - half, (low + high) / 2 + half];
  const axis = (b, text) => ({ range: around(extentOf(b)), constrain: "domain", nticks: 4, title: { text, standoff: 4 } });
  const columns = byId(id).clientWidth > 1.3 * byId(id).clientHeight ? 2 : 1;
  const layout = { grid: { rows: 2 / columns, columns, pattern: "independent", xgap: 0.35, ygap: 0.3 } };
  const marker = { size: inside.map((_, step) => (step ? 0 : 9)), opacity: 1 }, line = { color: colourOf(row) };
  const traces = others.map((x, i) => {
    const n = i ? 2 : "";
    layout[`xaxis${n}`] = axis(x, i ? "B_min (nT)" : "B_int (nT)");
    layout[`yaxis${n}`] = { ...axis(most, "B_max (nT)"), scaleanchor: `x${n}` };
    return { x, y: most, xaxis: `x${n}`, yaxis: `y${n}`, mode: "lines+markers", marker, line, hoverinfo: "skip" };
  });
  return chart(id, traces, layout);
}

function openEvent(row) {
  const action = (text, onclick, disabled) => element("button", { className: "action", onclick, disabled }, text);
  const judge = (label) => {
    labels[row] = label;
    remembered(labels);
    refreshLists.forEach((refresh) => refresh());
    openEvent(Math.min(row + 1, total - 1));
  };
  byId("judge").replaceChildren(
    action("Back", () => openEvent(row - 1), row === 0),
    action("Next", () => openEvent(row + 1), row === total - 1),
    action("A rope", () => judge(1), labels[row] === 1),
    action("Not one", () => judge(0), labels[row] === 0),
  );
  return openViewer(titleOf(row), [caption(row)], () => drawEvent("viewer-chart", row));
}

/** The list of the rows from `first` up to `end`, and plots of its first ones. */
function section(id, first, end) {
  if (first === end) return () => {};
  for (const row of span(first, Math.min(end, first + data.top))) {
    const charts = ["", "-hodograms"].map((part) => element("div", { id: `event-${row}${part}`, className: "chart" }));
    const parts = [element("h3", {}, titleOf(row)), element("div", { className: "event" }, ...charts)];
    byId(`${id}-drawn`).append(element("figure", {}, ...parts, element("figcaption", {}, caption(row))));
    whenSeen(charts[0].id, () => drawEvent(charts[0].id, row));
  }
  const shown = Object.keys(HEADINGS).filter((key) => known(rows[key]?.[first]));
  const columns = shown.map((key) => ({ name: HEADINGS[key], value: (i) => rows[key][first + i] }));
  columns.push({ name: "label", value: (i) => labels[first + i] });
  return list(id, { count: end - first, columns, file: `judged_${id}.csv`, onClick: (i) => openEvent(first + i) });
}
const refreshLists = [section("candidates", missed, total), section("missed", 0, missed)];

/** Round times between two places of the timeline, each with its date. A stretch with none shows the next one's start. */
function ticks([left, right]) {
  const apart = ((right - left) * 110) / byId("timeline").clientWidth, tickvals = [], ticktext = [];
  const step = TICK_SECONDS.find((seconds) => seconds >= apart / 2) ?? 86400;
  for (let from = Math.max(left, 0); from < Math.min(right, edges.at(-1)); from = tickvals.at(-1) + apart) {
    const i = edges.findLastIndex((edge) => edge <= from);
    const round = Math.ceil((starts[i] + from - edges[i]) / step) * step, place = edges[i] + round - starts[i];
    const time = place < edges[i + 1] ? round : starts[i + 1];
    if (!known(time)) break;
    const text = new Date(1000 * time).toISOString();
    tickvals.push(Math.min(place, edges[i + 1]));
    ticktext.push(`${text.slice(11, step < 60 ? 19 : 16)}<br>${text.slice(0, 10)}`);
  }
  return { tickvals, ticktext };
}

whenSeen("timeline", async () => {
  const dots = (own, more) => ({
    x: own.map((row) => data.places[row]), y: own.map((row) => (row < missed ? 0 : rows.score[row])),
    text: own.map((row) => plain(titleOf(row))), hoverinfo: "text", customdata: own, cliponaxis: false,
    mode: "markers", marker: { color: own.map(colourOf), size: total > 500 ? 5 : 9, ...more },
  });
  const bands = (i) => data.bands.map(([from, to, low, high], probe) => {
    const gapAfter = (bin) => from[bin + 1] - to[bin] > to[bin] - from[bin];
    const drawn = (a, b) => span(0, from.length).flatMap((bin) => [a[bin], b[bin], ...(gapAfter(bin) ? [NaN] : [])]);
    const band = bandTrace(drawn(from, to), drawn(low[i], low[i]), drawn(high[i], high[i]), colours[probe], 0.45);
    return { ...band, mode: "lines", line: { color: colours[probe], width: 0.6 } };
  });
  const traces = [bands(1), bands(0), [dots(span(missed, total)), dots(span(0, missed), { symbol: "x", color: GREY })]];
  // The field near perigee would flatten all the rest.
  const clips = [{ clipmax: 3 * data.usual }, { clipmin: -data.usual, clipmax: data.usual }, {}];
  const yaxisOf = (i) => ({ autorangeoptions: clips[i], rangemode: "tozero", fixedrange: true });
  const cut = { type: "line", yref: "paper", y0: 0, y1: 1, line: { color: GREY, width: 1, dash: "dot" } };
  const layout = { shapes: Array.from(edges.slice(1, -1), (x) => ({ ...cut, x0: x, x1: x })) };
  const range = [0, edges.at(-1)], xaxis = { range, tickangle: 0, ticks: "outside", ...ticks(range) };
  const onClick = (point) => openEvent(point.customdata);
  await panels("timeline", ["|B| (nT)", "B_N (nT)", "score"], (i) => traces[i], { xaxis, yaxisOf, layout, onClick });
  byId("timeline").on("plotly_relayout", (change) => {
    if ("xaxis3.tickvals" in change) return;
    const { tickvals, ticktext } = ticks(byId("timeline").layout.xaxis.range);
    Plotly.relayout("timeline", { "xaxis3.tickvals": tickvals, "xaxis3.ticktext": ticktext });
  });
});
