// The scan's page. A row is an event: first those that were missed, then the candidates by rank.

const { rows, missed, edges, starts, colours } = data;
const total = data.places.length, labels = new Array(total).fill(null);
const range = (first, end) => Array.from({ length: end - first }, (_, i) => first + i);
const known = (value) => value !== undefined && value !== "" && !Number.isNaN(value);
const colourOf = (row) => colours[data.probeOf[data.firsts[row]]];
const titleOf = (row) => `${row < missed ? "Missed:" : `${rows.rank[row]}.`} ${rows.time_utc[row].replace("T", " ").replace("Z", " UTC")}, ${rows.probe[row]}`;

function caption(row) {
  const it = Object.fromEntries(Object.entries(rows).map(([name, values]) => [name, values[row]]));
  const delays = data.probes.map((probe) => [probe, it[`delay_${probe}_s`]]).filter(([, delay]) => delay);
  return [
    row >= missed && `Score ${it.score}, which chance reaches ${it.chance_per_hour} times an hour${it.chance_per_hour > 0.01 ? "" : " or fewer"}; ${it.polarity}.`,
    `${it.peak_to_peak_nt} nT peak to peak in ${it.duration_s} s. |B| rises by ${it.b_rise_nt} nT, and the core field is ${it.core_field_nt} nT.`,
    known(it.mva_ratio) && `Minimum-variance axis (${it.mva_x}, ${it.mva_y}, ${it.mva_z}), eigenvalue ratio ${it.mva_ratio}.`,
    known(it.x_gsm_re) && `At (${it.x_gsm_re}, ${it.y_gsm_re}, ${it.z_gsm_re}) Earth radii GSM, ${Math.abs(it.magnetopause_distance_re)} ${it.magnetopause_distance_re < 0 ? "inside" : "outside"} the model magnetopause.`,
    ...delays.map(([probe, delay]) => `${probe} saw it ${Math.abs(delay)} s ${delay < 0 ? "earlier" : "later"}.`),
    it.near_edge && "It is near a gap or an end of the data, so more data could change its score.",
    it.status === "found" && `Your list has it at ${it.listed_utc}.`,
  ].filter(Boolean).join(" ");
}

/** B_L, B_M, B_N and |B| of one trace, in nT, and their times in durations from its centre. */
function fieldOf(trace) {
  const [whole, later] = data.fields, levels = whole[trace] ?? later[trace - whole.length];
  const b = levels.map((bytes, i) => Array.from(bytes, (byte) => (byte < 255 ? data.low[trace][i] + byte * data.unit[trace][i] : NaN)));
  return { b, offsets: b[0].map((_, i) => (6 * i) / (b[0].length - 1) - 3) };
}

async function drawEvent(id, row) {
  const traces = range(data.firsts[row], data.firsts[row + 1]), fields = traces.map(fieldOf), duration = data.durations[traces[0]];
  const lines = (i) => traces.map((trace, j) => ({
    x: fields[j].offsets.map((offset) => offset * data.durations[trace] + data.delays[trace]), y: fields[j].b[i],
    mode: "lines", line: { color: colours[data.probeOf[trace]], width: 1.2 },
    hovertemplate: `${plain(data.probes[data.probeOf[trace]])}: %{y:.1f} nT at %{x:.1f} s<extra></extra>`,
  }));
  const shade = { type: "rect", x0: -duration / 2, x1: duration / 2, yref: "paper", y0: 0, y1: 1, fillcolor: `${GREY}30`, line: { width: 0 }, layer: "below" };
  const xaxis = { range: [-3 * duration, 3 * duration], title: { text: "seconds from the centre", standoff: 4 } };
  const drawn = panels(id, ["B_L (nT)", "B_M (nT)", "B_N (nT)", "|B| (nT)"], lines, { xaxis, height: 4.8, layout: { shapes: [shade] } });
  await Promise.all([drawn, drawHodograms(`${id}-hodograms`, row, fields[0])]);
}

/** The field from start to end along its axes of variance, all on one scale. */
function drawHodograms(id, row, { b, offsets }) {
  const inside = range(0, offsets.length).filter((i) => Math.abs(offsets[i]) <= 0.5 && known(b[0][i]));
  const [most, ...others] = data.axes[row].map(([l, m, n]) => inside.map((i) => l * b[0][i] + m * b[1][i] + n * b[2][i]));
  const half = 0.58 * Math.max(...[most, ...others].map((values) => Math.max(...values) - Math.min(...values)));
  const axis = (values, text) => ({ range: [-half, half].map((end) => end + (Math.max(...values) + Math.min(...values)) / 2), constrain: "domain", nticks: 4, title: { text, standoff: 4 } });
  const beside = byId(id).clientWidth > byId(id).clientHeight, margin = { l: 44, r: 12, t: 22, b: 40 };
  const layout = { margin, grid: { rows: beside ? 1 : 2, columns: beside ? 2 : 1, pattern: "independent", xgap: 0.35, ygap: 0.3 } };
  const traces = others.map((x, i) => {
    const n = i ? 2 : "", marker = { size: inside.map((_, step) => (step ? 0 : 9)), opacity: 1 };
    layout[`xaxis${n}`] = axis(x, i ? "B_min (nT)" : "B_int (nT)");
    layout[`yaxis${n}`] = { ...axis(most, "B_max (nT)"), scaleanchor: `x${n}` };
    return { x, y: most, xaxis: `x${n}`, yaxis: `y${n}`, mode: "lines+markers", marker, line: { color: colourOf(row), width: 1.2 }, hoverinfo: "skip" };
  });
  return chart(id, traces, layout);
}

function open(row) {
  const action = (text, onclick, disabled) => element("button", { className: "action", onclick, disabled }, text);
  const judged = (label) => () => ((labels[row] = label), refreshes.forEach((refresh) => refresh()), open(Math.min(row + 1, total - 1)));
  byId("judge").replaceChildren(
    action("‹ Previous", () => open(row - 1), row === 0), action("Next ›", () => open(row + 1), row === total - 1),
    action("A flux rope", judged(1), labels[row] === 1), action("Not one", judged(0), labels[row] === 0),
  );
  return openViewer(titleOf(row), [caption(row)], () => drawEvent("viewer-chart", row));
}

/** The list of the rows from `first` up to `end`, and plots of its first ones. */
function section(id, first, end) {
  if (first === end) return () => {};
  for (const row of range(first, Math.min(end, first + data.top))) {
    const charts = [`event-${row}`, `event-${row}-hodograms`].map((name) => element("div", { id: name, className: "chart" }));
    byId(`${id}-drawn`).append(element("figure", {}, element("h3", {}, titleOf(row)), element("div", { className: "event" }, ...charts), element("figcaption", {}, caption(row))));
    whenSeen(charts[0].id, () => drawEvent(charts[0].id, row));
  }
  const names = ["rank", "time_utc", "score", "chance_per_hour", "duration_s", "peak_to_peak_nt", "b_rise_nt", "probe", ...(first < missed ? [] : ["status"])];
  const columns = names.filter((name) => known(rows[name]?.[first])).map((name) => ({ name, value: (i) => rows[name][first + i] }));
  columns.push({ name: "label", value: (i) => labels[first + i] });
  return list(id, { count: end - first, columns, file: `judged_${id}.csv`, onClick: (i) => open(first + i) });
}
const refreshes = [section("candidates", missed, total), section("missed", 0, missed)];

/** Round times between two places of the timeline, each with its date. */
function ticks([left, right]) {
  const least = ((right - left) * 110) / byId("timeline").clientWidth, tickvals = [], ticktext = [];
  const step = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600, 43200].find((seconds) => seconds >= least / 2) ?? 86400;
  for (let from = Math.max(left, 0); from < Math.min(right, edges.at(-1)); from = tickvals.at(-1) + least) {
    const i = edges.findLastIndex((edge) => edge <= from), round = Math.ceil((starts[i] + from - edges[i]) / step) * step;
    const fits = edges[i] + round - starts[i] < edges[i + 1], time = fits ? round : starts[i + 1];
    if (!known(time)) break;
    const text = new Date(1000 * time).toISOString();
    tickvals.push(fits ? edges[i] + round - starts[i] : edges[i + 1]);
    ticktext.push(`${text.slice(11, step < 60 ? 19 : 16)}<br>${text.slice(0, 10)}`);
  }
  return { tickvals, ticktext, tickangle: 0, ticks: "outside" };
}

whenSeen("timeline", async () => {
  const dots = (own, marker) => ({
    x: own.map((row) => data.places[row]), y: own.map((row) => (row < missed ? 0 : rows.score[row])), customdata: own, cliponaxis: false,
    text: own.map((row) => plain(titleOf(row))), hoverinfo: "text", mode: "markers", marker: { color: own.map(colourOf), size: total > 500 ? 5 : 9, ...marker },
  });
  const band = (i) => data.bands.map(({ x, low, high }, probe) => ({ ...bandTrace(x, low[i], high[i], colours[probe], 0.45), mode: "lines", line: { color: colours[probe], width: 0.6 } }));
  const tracesOf = (i) => (i < 2 ? band(1 - i) : [dots(range(missed, total), {}), dots(range(0, missed), { symbol: "x", color: GREY })]);
  // The field near perigee would flatten all the rest.
  const yaxisOf = (i) => ({ autorangeoptions: i < 2 ? { clipmin: -data.ceiling / 3, clipmax: data.ceiling / (i ? 3 : 1) } : {}, rangemode: "tozero", fixedrange: true });
  const shapes = [...edges.slice(1, -1)].map((x) => ({ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: GREY, width: 1, dash: "dot" } }));
  const whole = [0, edges.at(-1)], onClick = (point) => open(point.customdata);
  await panels("timeline", ["|B| (nT)", "B_N (nT)", "score"], tracesOf, { xaxis: { range: whole, ...ticks(whole) }, yaxisOf, layout: { shapes }, onClick });
  byId("timeline").on("plotly_relayout", (change) => {
    const { tickvals, ticktext } = ticks(byId("timeline").layout.xaxis.range);
    if (!("xaxis3.tickvals" in change)) Plotly.relayout("timeline", { "xaxis3.tickvals": tickvals, "xaxis3.ticktext": ticktext });
  });
});
