// The charts of states.html. Its data come from dtc/report/states_page.py.

const axisOf = (channel) => (channel ? `y${channel + 1}` : "y");
const line = (x, y, channel, state) => ({
  x, y, yaxis: axisOf(channel), mode: "lines", hoverinfo: "x+y",
  line: { color: data.colours[state], width: 1 },
});

/** A y axis for each channel, one below the other, from the height `top` down. */
function stackedAxes(top, more = () => ({})) {
  const height = top / data.channels.length;
  const room = Math.min(0.25 * height, 0.1); // for the channel's name
  const layout = { annotations: [] };
  data.channels.forEach((name, i) => {
    const domain = [Math.max(0, top - (i + 1) * height), top - i * height - room];
    layout[axisOf(i).replace("y", "yaxis")] = { domain, nticks: 4, tickfont: { size: 10 }, ...more(i) };
    layout.annotations.push({
      text: plain(name, 40), font: { size: 10 }, showarrow: false, borderpad: 0,
      xref: "paper", yref: "paper", x: 0, y: domain[1], xanchor: "left", yanchor: "bottom",
    });
  });
  return layout;
}

/** One trace for each state and channel, which breaks between the state's pieces. */
function recordingLines() {
  const points = data.colours.map(() => []);
  data.segments.forEach((segment, piece) => {
    const own = points[data.states[segment]];
    for (let i = data.firsts[piece]; i < data.firsts[piece + 1]; i++) own.push(i);
    own.push(-1);
  });
  return points.flatMap((own, state) => {
    const pick = (values) => own.map((i) => (i < 0 ? null : values[i]));
    return data.lines.map((values, channel) => line(pick(data.x), pick(values), channel, state));
  });
}

whenSeen("recording", () => {
  const count = data.channels.length;
  const strip = timelineTrace({
    starts: data.starts, ends: data.ends, colours: data.colours,
    groups: Array.from(data.segments, (segment) => data.states[segment]),
    label: (i) => `State ${data.states[data.segments[i]]}<br>${plain(data.spans[data.segments[i]], 80)}`,
  });
  const top = 1 - 0.3 / (count + 2);
  const ticks = data.ticks && { tickvals: [...data.ticks.at], ticktext: data.ticks.text, tickangle: 45 };
  const layout = {
    ...stackedAxes(top),
    [`yaxis${count + 1}`]: { domain: [top, 1], visible: false, fixedrange: true },
    xaxis: { anchor: axisOf(count - 1), ...ticks, ...(data.clock && { tickformat: "%H:%M:%S" }) },
    margin: { l: 60, r: 12, t: 28, b: 30 },
  };
  const zoom = ({ customdata: piece }) => {
    if (piece === undefined || piece === null) return;
    Plotly.relayout("recording", { "xaxis.range": [data.starts[piece], data.ends[piece]] });
  };
  return chart("recording", [...recordingLines(), { ...strip, yaxis: axisOf(count) }], layout, zoom);
});

const ranges = data.channels.map((_, channel) => {
  const values = data.typical.flatMap(({ lines }) => [...lines[channel]]).filter(Number.isFinite);
  const low = Math.min(...values), high = Math.max(...values), room = (high - low) / 20 || 1;
  return [low - room, high + room];
});
const longest = Math.max(...data.typical.map(({ x }) => x.at(-1)));

data.typical.forEach(({ x, lines }, index) => {
  const layout = {
    ...stackedAxes(1, (channel) => ({ range: ranges[channel] })),
    xaxis: { anchor: axisOf(lines.length - 1), range: [0, longest], title: { text: data.unit } },
  };
  const traces = lines.map((values, channel) => line(x, values, channel, data.shown[index]));
  whenSeen(`typical-${index}`, () => chart(`typical-${index}`, traces, layout));
});
