// The charts of states.html. Its data come from dtc/report/states_page.py.

const xaxis = timeAxis({ title: data.axis.title, format: data.axis.format && "%H:%M:%S" });
const pieces = Array.from(data.states, (state, i) => ({ state, first: data.firsts[i], next: data.firsts[i + 1] }));
const starts = pieces.map(({ first }) => data.x[first]);
const ends = pieces.map(({ next }, i) => data.x[data.joins[i] ? next : next - 1]);

/** A trace for each state, which breaks between the state's pieces. */
function recordingTraces(channel) {
  const points = {};
  pieces.forEach(({ state, first, next }, i) => {
    const own = (points[state] ??= []);
    for (let point = first; point < next; point++) own.push(point);
    if (data.joins[i] && !data.thinned) own.push(next); // so that a visit of one sample shows
    own.push(-1, -1);
  });
  return Object.entries(points).map(([state, own]) => {
    const pick = (values) => own.map((point) => (point < 0 ? null : values[point]));
    const signal = { x: pick(data.x), y: pick(data.y[channel]), thinned: data.thinned };
    return signalTrace(signal, data.colours[state], `State ${state}`);
  });
}

/** Show a span, with a quarter as much on each side, so that its changes are in view. */
function zoom(start, end) {
  const dated = typeof start === "string";
  const [from, to] = [start, end].map((place) => (dated ? Date.parse(`${place}Z`) : place));
  const room = (to - from || 1) / 4, back = (place) => (dated ? new Date(place).toISOString().slice(0, -1) : place);
  Plotly.relayout("recording", { "xaxis.range": [from - room, to + room].map(back) });
  byId("recording").scrollIntoView({ block: "nearest" });
}

whenSeen("recording", async () => {
  const order = Object.keys(data.colours), colours = Object.values(data.colours);
  const groups = pieces.map(({ state }) => order.indexOf(String(state)));
  const strip = timelineTrace({ starts, ends, groups, colours, label: (i) => `State ${pieces[i].state}` });
  const rangebreaks = Array.from(data.closed[0], (start, i) => ({ bounds: [start, data.closed[1][i]] }));
  // Even ticks would fall into the closed gaps, so they stand at samples until the reader zooms in.
  const count = Math.ceil(byId("recording").clientWidth / 130), closed = rangebreaks.length > 0;
  const tickvals = Array.from({ length: count }, (_, i) => data.marks[Math.floor((i / count) * data.marks.length)]);
  const ticks = closed && { tickvals, ticktext: tickvals.map((place) => place.slice(0, 16).replace("T", "<br>")) };
  const onClick = ({ customdata: piece }) => Number.isInteger(piece) && zoom(starts[piece], ends[piece]);
  const height = Math.min(7, 42 / data.channels.length); // so that it fits on the first sheet of paper
  const options = { xaxis: { ...xaxis, rangebreaks, ...ticks }, strip, onClick, height };
  await panels("recording", data.channels, recordingTraces, options);
  const mode = `xaxis${data.channels.length > 1 ? data.channels.length : ""}.tickmode`, box = byId("recording");
  const retick = () => Plotly.relayout(box, { [mode]: box.layout.xaxis.autorange ? "array" : "auto" });
  if (closed) box.on("plotly_relayout", (change) => mode in change || retick());
});

const ranges = data.channels.map((_, channel) => {
  const [low, high] = extentOf(data.excerpts.flatMap(({ y }) => [...y[channel]])), room = (high - low) / 20 || 1;
  return [low - room, high + room];
});

data.excerpts.forEach(({ x, y, thinned, state }, index) => {
  const traces = (channel) => [signalTrace({ x, y: y[channel], thinned }, data.colours[state])];
  const options = { xaxis, yaxisOf: (channel) => ({ range: ranges[channel] }), height: 4.5 };
  whenSeen(`excerpt-${index}`, () => panels(`excerpt-${index}`, data.channels, traces, options));
});

const columnOf = ([name, cells]) =>
  ({ name, value: (row) => cells[row], colour: (row) => name === "state" && data.colours[cells[row]] });
const columns = Object.entries(data.segments).map(columnOf), [firsts, lasts] = data.spans;
list("segments", { count: firsts.length, file: "segments.csv", columns, onClick: (row) => zoom(firsts[row], lasts[row]) });
