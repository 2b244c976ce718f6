// What every page with charts shares. Its data come from dtc/report/pages.py.

const GREY = "#808a94"; // shows on a light page and on a dark one
const TOUCH = matchMedia("(pointer: coarse)").matches;
const CELLS = { type: "heatmap", showscale: false, hoverinfo: "text", hoverongaps: false };
const drawings = new Map(); // how to draw each chart, by its element

const byId = (id) => document.getElementById(id);
const span = (first, end) => Array.from({ length: end - first }, (_, i) => first + i);

/** The lowest and the highest of some values, of which any may be missing. */
const extentOf = (values) => [Math.min, Math.max].map((pick) => pick(...values.filter(Number.isFinite)));

/** plotly.js reads markup in every label. Users' text must pass through here on its way in. */
function plain(text, most = 60) {
  const letters = [...String(text)], short = letters[most] ? `${letters.slice(0, most - 1).join("")}…` : String(text);
  return short.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

async function inflate(base64) {
  // Several times quicker than fetching a data URL.
  const binary = atob(base64), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/** Arrays of numbers become typed arrays, nested in plain ones if they have several axes. */
async function unpack(item) {
  if (item === null || typeof item !== "object") return item;
  if (Array.isArray(item)) return Promise.all(item.map(unpack));
  if (!item.arrayOf) {
    const values = await unpack(Object.values(item));
    return Object.fromEntries(Object.keys(item).map((key, i) => [key, values[i]]));
  }
  const content = await inflate(item.deflated);
  if (item.arrayOf === "Text") return content.json();
  const nest = (flat, [count, ...rest]) => {
    const size = flat.length / count;
    return rest.length ? span(0, count).map((i) => nest(flat.subarray(i * size, (i + 1) * size), rest)) : flat;
  };
  return nest(new window[`${item.arrayOf}Array`](await content.arrayBuffer()), item.shape);
}

/** Channel `c` of curve `i` of a set that sketches.py has `coded`, with null where it has no value. */
function decoded({ codes, low, step, shape: [, channels, points] }, i, c) {
  const at = i * channels + c, missing = 256 ** codes.BYTES_PER_ELEMENT - 1;
  // No more digits than the coding keeps, so that a count of 300 does not read as 300.002.
  const grain = 10 ** Math.ceil(Math.log10(step[at] * (missing > 255 ? 1 : 0.01)));
  const value = (code) => (grain ? Math.round((low[at] + code * step[at]) / grain) * grain : low[at]);
  const own = codes.subarray(at * points, (at + 1) * points);
  return Array.from(own, (code) => (code === missing ? null : +value(code).toPrecision(grain ? 14 : 7)));
}

async function openPage() {
  if (!window.Plotly) {
    const script = document.createElement("script");
    script.textContent = await (await inflate(byId("library").textContent)).text();
    document.head.append(script);
  }
  return unpack(JSON.parse(byId("payload").textContent));
}

/** Draw, or redraw, in the element with this id. `onClick` is given the point that was hit. */
async function chart(id, traces, layout = {}, onClick = null) {
  const axis = { automargin: true, zeroline: false, gridcolor: "#eef1f4", linecolor: GREY };
  const element = byId(id);
  const look = {
    template: { layout: { xaxis: axis, yaxis: axis } },
    font: { family: "system-ui, sans-serif", size: 12, color: "#1c2128" },
    margin: { l: 40, r: 12, t: 22, b: 30 },
    width: element.clientWidth, height: element.clientHeight,
    hovermode: "closest", showlegend: false, dragmode: TOUCH ? false : "zoom",
  };
  // Naming the buttons keeps out the one that uploads a chart.
  const buttons = [TOUCH ? ["zoom2d", "resetScale2d"] : ["toImage", "zoom2d", "pan2d", "resetScale2d"]];
  await Plotly.react(element, traces, { ...look, ...layout }, { displaylogo: false, modeBarButtons: buttons });
  for (const event of ["plotly_click", "plotly_relayout"]) element.removeAllListeners(event);
  if (onClick) element.on("plotly_click", (event) => onClick(event.points[0]));
  // A swipe scrolls the page. The zoom button lends the chart the next one.
  const giveBack = (change) => "dragmode" in change || Plotly.relayout(element, { dragmode: false });
  if (TOUCH) element.on("plotly_relayout", giveBack);
}

/**
 * A chart with a panel for each name, on one x axis. It sets its own height: `height` rem a panel.
 * `tracesOf(i)` fills panel i and `yaxisOf(i, traces)` adds to its axis. Panels lie in up to
 * `columns` columns, where there is room. `strip` is a `timelineTrace` to put above one column.
 */
function panels(id, names, tracesOf, options = {}) {
  const { xaxis = {}, yaxisOf, columns = 1, height = 7, strip, layout: more, onClick } = options;
  const across = Math.max(1, Math.min(columns, names.length, Math.floor(byId(id).clientWidth / 300)));
  const down = Math.ceil(names.length / across), rem = 1 / (down * height), domain = { y: [0, strip ? 1 - 3 * rem : 1] };
  const grid = { rows: down, columns: across, pattern: "independent", xgap: 0.2, ygap: 1.5 / height, domain };
  const layout = { grid, annotations: [], margin: { l: 44, r: 12, t: 22, b: 30 }, ...more };
  const nticks = Math.round(byId(id).clientWidth / across / 110) + 2;
  const traces = names.flatMap((name, i) => {
    const n = i ? i + 1 : "", own = tracesOf(i), bare = i + across < names.length && { showticklabels: false, title: null };
    layout[`xaxis${n}`] = { showgrid: false, nticks, ...xaxis, ...bare, matches: n ? "x" : null };
    layout[`yaxis${n}`] = { nticks: Math.ceil(height / 2) + 1, exponentformat: "B", ...yaxisOf?.(i, own) };
    const corner = { xref: `x${n} domain`, yref: `y${n} domain`, x: 0, y: 1, xanchor: "left", yanchor: "bottom" };
    layout.annotations.push({ ...corner, text: plain(name, 48), showarrow: false });
    return own.map((trace) => ({ ...trace, xaxis: `x${n}`, yaxis: `y${n}` }));
  });
  if (strip) layout[`yaxis${names.length + 1}`] = { domain: [1 - 1.5 * rem, 1], visible: false, fixedrange: true };
  byId(id).style.height = `${3 + down * height}rem`;
  return chart(id, strip ? [...traces, { ...strip, yaxis: `y${names.length + 1}` }] : traces, layout, onClick);
}

/** The x axis of a `Clock`. */
const timeAxis = ({ title, format }) =>
  ({ tickformat: format, hoverformat: format, title: { text: plain(title), standoff: 6 } });

/** The lower (0) or the upper (1) edge of a signal, which are one if it is not thinned. */
const edge = ({ y, thinned }, side) => Array.from(y, (value, i) => (thinned ? y[i - (i % 2) + side] : value));

/** The area between two curves, broken wherever `low` is null or NaN. */
function bandTrace(x, low, high, colour, opacity = 0.16) {
  const runs = [[]];
  low.forEach((y, i) => (Number.isFinite(y) ? runs.at(-1).push(i) : runs.at(-1).length && runs.push([])));
  const around = (lower, upper) =>
    runs.flatMap((run) => [...run.map((i) => lower[i]), ...run.toReversed().map((i) => upper[i]), null]);
  const fillcolor = colour + Math.round(255 * opacity).toString(16).padStart(2, "0");
  return { x: around(x, x), y: around(low, high), mode: "none", fill: "toself", fillcolor, hoverinfo: "skip" };
}

/**
 * A signal as a trace: a line through its samples, broken at null or NaN. If it was `thinned`, as
 * by sketches.py, it is a band from the lowest to the highest value of each stretch, which narrows
 * to a line where samples were kept whole. `colour` is #RRGGBB, and `label` must be `plain`.
 */
function signalTrace({ x, y, thinned }, colour, label = "", more = {}) {
  const hovertemplate = `${label}<br>%{x}: %{y:,}${thinned ? "<br>an edge of the band" : ""}<extra></extra>`;
  const shape = thinned ? bandTrace(x, edge({ y, thinned }, 0), edge({ y, thinned }, 1), colour, 0.45) : { x, y };
  const line = { color: colour, width: thinned ? 0.7 : 1.4 };
  return { ...shape, mode: "lines", line, hoveron: "points", hoverinfo: "all", hovertemplate, ...more };
}

/** Put off `draw` until the element is about to be seen or printed, so that the page opens fast. */
const whenSeen = (id, draw) => drawings.set(byId(id), draw);

/** Draw the visible charts again, as after a change of width or of a choice. */
const redraw = () => drawings.forEach((draw, element) => element.layout && element.clientWidth && draw());

async function drawVisible() {
  const drawOnce = (element) => element.layout || !element.clientWidth || drawings.get(element)();
  const seen = (entries) => entries.forEach((one) => one.isIntersecting && drawOnce(one.target));
  const watcher = new IntersectionObserver(seen, { rootMargin: "300px" });
  for (const element of drawings.keys()) {
    if (element.getBoundingClientRect().top < innerHeight) await drawOnce(element);
    else watcher.observe(element);
  }
  let width = innerWidth; // a phone changes the height whenever it scrolls
  onresize = () => width !== (width = innerWidth) && redraw();
  onbeforeprint = onafterprint = ({ type }) => {
    document.body.classList.toggle("printing", type === "beforeprint");
    drawings.forEach((draw, element) => element.clientWidth && draw());
  };
}

/** Open the sheet at the foot of the window. `about` is a list of texts and elements. */
function openViewer(title, about, draw) {
  byId("viewer").hidden = false;
  byId("viewer-title").textContent = title;
  byId("viewer-about").replaceChildren(...about);
  whenSeen("viewer-chart", draw);
  return draw();
}
byId("viewer-close").onclick = () => (byId("viewer").hidden = true);
addEventListener("keydown", ({ key }) => key === "Escape" && (byId("viewer").hidden = true));

/** A heatmap trace whose cells hold group numbers, or null. */
function groupCells(z, colours, more) {
  const count = colours.length;
  const colorscale = colours.flatMap((colour, i) => [[i / count, colour], [(i + 1) / count, colour]]);
  return { ...CELLS, z, colorscale, zmin: -0.5, zmax: count - 0.5, ...more };
}

/**
 * A strip coloured by group, as a trace. Stretch i runs from starts[i] to ends[i], which are
 * numbers or dates, in order.  `label(i)` is its hover text, made `plain`.
 * A clicked point has i as its `customdata`.
 */
function timelineTrace({ starts, ends, groups, colours, label }) {
  // Each stretch is followed by a blank cell, which has a width only at a gap.
  const each = (value) => [span(0, 2 * starts.length - 1).map((cell) => (cell % 2 ? null : value(cell / 2)))];
  const x = span(0, starts.length).flatMap((i) => [starts[i], ends[i]]);
  return groupCells(each((i) => groups[i]), colours, { x, y: [0, 1], text: each(label), customdata: each((i) => i) });
}
