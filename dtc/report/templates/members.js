// The list of members, and the names that the user gives to series.

const examples = new Map(data.examples), answers = new Map(remembered() ?? examples);
const nameInputs = document.querySelectorAll("[data-names]"), saveButtons = document.querySelectorAll(".save-examples");
const starred = (row) => data.ids[row] + (examples.has(row) ? " ★" : "");
const memberLabel = (row) => `${plain(starred(row))}<br>${plain(data.names[clusters[row]])}`;
const asBand = () => `${counted(view().length)} points are drawn as a band, from the lowest to the highest of each stretch`;

function showSeries(row) {
  const [signal] = seriesOf(row), remarks = [`${data.names[clusters[row]]}, probability ${data.percent[row]}%`];
  if (picked("view")) remarks.push(byId("view").selectedOptions[0].text.toLowerCase().replace("each series'", "its"));
  if (!signal || signal.thinned) remarks.push(signal ? `its ${asBand()}` : "the page had no room for this series");
  if (byId("viewer-name")) Object.assign(byId("viewer-name"), { value: answers.get(row) ?? "" }).dataset.names = row;
  const about = [colourTag(data.colours[clusters[row]]), remarks.join("; ")];
  return openViewer(starred(row), about, () => drawAgainstCluster("viewer-chart", row));
}

/** The series that were left out follow the others, so that a search finds them and says why. */
function listMembers() {
  const count = clusters.length, colourOf = (labels) => (row) => data.colours[labels[row]];
  const options = ["Every cluster", ...data.names].map((name) => new Option(name));
  const only = element("select", { id: "only", ariaLabel: "Cluster" }, ...options);
  const cluster = (row) => data.names[clusters[row]] ?? `left out: ${data.reasons[row - count]}`;
  const other = ({ by, clusters }) => ({ name: `by ${by}`, value: (row) => clusters[row], colour: colourOf(clusters) });
  const columns = [
    { name: "id", value: (row) => data.ids[row], text: starred },
    { name: "cluster", value: cluster, colour: colourOf(clusters) },
    { name: "probability, %", value: (row) => data.percent[row] },
    { name: "rank as unusual", value: (row) => data.ranks[row] + 1 },
    ...data.groupings.slice(1).map(other), 
    ...(data.suggested.length ? [{ name: "your name", value: (row) => answers.get(row) ?? "" }] : []),
  ];
  return list("members", {
    count: data.ids.length, columns, file: "members.csv", controls: [only],
    keep: (row) => !only.selectedIndex || clusters[row] === only.selectedIndex - 1,
    onClick: (row) => row < count && showSeries(row),
    nothing: `No such series was read. The ids run from ${data.ids[0]} to ${data.ids[count - 1]}.`,
  });
}

function showAnswers() {
  const names = [...new Set(answers.values())];
  for (const input of nameInputs) if (!input.matches(":focus")) input.value = answers.get(+input.dataset.names) ?? "";
  for (const button of saveButtons) button.disabled = !answers.size;
  byId("names").replaceChildren(...names.map((name) => new Option(name)));
  byId("named").textContent = answers.size ? `${answers.size} named, as ${names.join(", ")}.` : "None is named yet.";
  // `fit` counts rows as they were given, with those that it left out.
  const given = (row) => data.skipped.reduce((place, skipped) => place + (skipped <= place), row);
  const pairs = [...answers].map(([row, name]) => `${given(row)}: ${JSON.stringify(name)}`);
  byId("python")?.replaceChildren(`model.fit(X, examples={${pairs.join(", ")}})`);
}

function takeAnswer({ target: { value, dataset } }) {
  if (value.trim()) answers.set(+dataset.names, value.trim());
  else answers.delete(+dataset.names);
  showAnswers();
  refreshList();
  remembered([...answers]);
}

const refreshList = listMembers();
const savedRows = () => [["id", "name"], ...[...answers].map(([row, name]) => [data.ids[row], name])];
for (const input of nameInputs) input.oninput = takeAnswer;
for (const button of saveButtons) button.onclick = () => saveCsv("examples.csv", savedRows());
for (const button of document.querySelectorAll("[data-row]")) button.onclick = () => showSeries(+button.dataset.row);
if (data.suggested.length) showAnswers();
