// What every page with charts shares. Its data come from dtc/report/charts.py.

const ARRAYS = {
  uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array,
  int8: Int8Array, int16: Int16Array, int32: Int32Array, float64: Float64Array,
};
const DAY_MS = 86400e3;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const undrawn = new Map();

const byId = (id) => document.getElementById(id);

/** plotly.js reads markup in every label. Users' text must pass through here on its way in. */
function plain(text, most = 60) {
  const letters = [...String(text)];
  const short = letters.length > most ? letters.slice(0, most - 1).join("") + "…" : letters.join("");
  return short.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

async function inflate(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream);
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
  if (item.arrayOf === "text") return content.json();
  const nest = (flat, [count, ...rest]) => {
    const size = flat.length / count;
    const part = (_, i) => nest(flat.subarray(i * size, (i + 1) * size), rest);
    return rest.length ? Array.from({ length: count }, part) : flat;
  };
  return nest(new ARRAYS[item.arrayOf](await content.arrayBuffer()), item.shape);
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
  const axis = { automargin: true, zeroline: false, gridcolor: "#eef1f4", linecolor: "#8c959f" };
  const element = byId(id);
  const look = {
    template: { layout: { xaxis: axis, yaxis: axis } },
    font: { family: "system-ui, sans-serif", size: 12, color: "#1c2128" },
    margin: { l: 50, r: 12, t: 12, b: 30 },
    hovermode: "closest",
    showlegend: false,
  };
  // Naming the buttons keeps out the one that uploads a chart.
  const buttons = [["toImage", "zoom2d", "pan2d", "resetScale2d"]];
  const config = { responsive: true, displaylogo: false, modeBarButtons: buttons };
  await Plotly.react(element, traces, { ...look, ...layout }, config);
  element.removeAllListeners("plotly_click");
  if (onClick) element.on("plotly_click", (event) => onClick(event.points[0]));
}

/** Put off `draw` until the element is about to be seen or printed, so that the page opens fast. */
function whenSeen(id, draw) {
  undrawn.set(byId(id), draw);
}

function drawNow(element) {
  const draw = undrawn.get(element);
  undrawn.delete(element);
  return draw?.();
}

async function drawVisible() {
  addEventListener("beforeprint", () => [...undrawn.keys()].forEach(drawNow));
  const seen = (entries) => entries.forEach((one) => one.isIntersecting && drawNow(one.target));
  const watcher = new IntersectionObserver(seen, { rootMargin: "300px" });
  for (const element of [...undrawn.keys()]) {
    if (element.getBoundingClientRect().top < innerHeight) await drawNow(element);
    else watcher.observe(element);
  }
}

/** A heatmap trace whose cells hold group numbers, or null. */
function groupCells(z, colours, more) {
  const count = colours.length;
  const colorscale = colours.flatMap((colour, i) => [[i / count, colour], [(i + 1) / count, colour]]);
  return {
    type: "heatmap", z, colorscale, zmin: -0.5, zmax: count - 0.5, showscale: false,
    hoverinfo: "text", hoverongaps: false, ...more,
  };
}

/**
 * A strip coloured by group, as a trace. Stretch i runs from starts[i] to ends[i], which are
 * numbers or dates, in order. A negative group is blank. `label(i)` is its hover text, made `plain`.
 * A clicked point has i as its `customdata`.
 */
function timelineTrace({ starts, ends, groups, colours, label }) {
  const x = [], stretches = [];
  starts.forEach((start, i) => {
    x.push(start);
    stretches.push(groups[i] < 0 ? null : i);
    if (i === starts.length - 1 || ends[i] < starts[i + 1]) {
      x.push(ends[i]);
      stretches.push(null);
    }
  });
  stretches.pop();
  const each = (value) => [stretches.map((i) => (i === null ? null : value(i)))];
  const more = { x, y: [0, 1], text: each(label), customdata: [stretches] };
  return groupCells(each((i) => groups[i]), colours, more);
}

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
