// The list of members, and the names that the user gives to series.

const examples = new Map(data.examples), answers = new Map(data.examples);
const starred = (row) => data.ids[row] + (examples.has(row) ? " ★" : "");
const memberLabel = (row) => `${plain(starred(row))}<br>${plain(data.names[clusters[row]])}`;

function showSeries(row) {
  const [signal] = seriesOf(row), remarks = [`${data.names[clusters[row]]}, probability ${data.percent[row]}%`];
  if (examples.has(row)) remarks.push("one of your examples");
  if (!signal) remarks.push("the page had no room for this series");
  if (signal?.thinned) remarks.push(`its ${counted(view().length)} points are drawn as a band, from the lowest to the highest of each stretch`);
  if (data.suggested.length) Object.assign(byId("viewer-name"), { value: answers.get(row) ?? "" }).dataset.names = row;
  return openViewer(starred(row), [colourTag(data.colours[clusters[row]]), remarks.join("; ")], () => drawAgainstCluster("viewer-chart", row));
}

/** The series that were left out follow the others, so that a search finds them and says why. */
function listMembers() {
  const count = data.ids.length, kept = (value) => (row) => (row < count ? value(row) : null);
  const only = element("select", { id: "only", ariaLabel: "Cluster" }, new Option("Every cluster", ""), ...data.names.map((name, i) => new Option(name, i)));
  const id = (row) => data.ids[row] ?? data.leftOut[row - count];
  const columns = [
    { name: "id", value: id, text: (row) => (row < count ? starred(row) : id(row)) },
    { name: "cluster", value: (row) => data.names[clusters[row]] ?? `left out: ${data.reasons[row - count]}`, colour: (row) => data.colours[clusters[row]] },
    { name: "probability, %", value: kept((row) => data.percent[row]) },
    { name: "rank as unusual", value: kept((row) => data.ranks[row] + 1) },
    ...data.groupings.slice(1).map(({ by, clusters }) => ({ name: `by ${by}`, value: kept((row) => clusters[row]), colour: (row) => data.colours[clusters[row]] })),
    ...data.known.map(({ name, numbers, codes, values }) => ({ name, value: kept((row) => (numbers ? numbers[row] : values[codes[row]])), text: kept((row) => (numbers ? +numbers[row].toPrecision(7) : values[codes[row]])) })),
    ...(data.suggested.length ? [{ name: "your name", value: (row) => answers.get(row) ?? "" }] : []),
  ];
  const keep = (row) => !only.value || clusters[row] === +only.value, onClick = (row) => row < count && showSeries(row);
  const nothing = `Nothing like that was clustered or left out. The ids run from ${data.ids[0]} to ${data.ids.at(-1)}.`;
  return list("members", { count: count + data.leftOut.length, columns, file: "members.csv", controls: [only], keep, onClick, nothing });
}

function showAnswers() {
  const names = [...new Set(answers.values())];
  for (const input of document.querySelectorAll("[data-names]")) if (input !== document.activeElement) input.value = answers.get(+input.dataset.names) ?? "";
  for (const button of document.querySelectorAll(".save-examples")) button.disabled = !answers.size;
  byId("names").replaceChildren(...names.map((name) => new Option(name)));
  byId("named").textContent = answers.size ? `${answers.size} series named, as ${names.join(", ")}.` : "No series has a name yet.";
  // `fit` counts rows as they were given, with those that it left out.
  const given = (row) => data.skipped.reduce((place, skipped) => place + (skipped <= place), row);
  const pairs = [...answers].map(([row, name]) => `${given(row)}: ${JSON.stringify(name)}`);
  byId("python")?.replaceChildren(`model.fit(X, examples={${pairs.join(", ")}})`);
}

function takeAnswers(refreshList) {
  for (const input of document.querySelectorAll("[data-names]")) {
    input.oninput = () => {
      if (input.value.trim()) answers.set(+input.dataset.names, input.value.trim());
      else answers.delete(+input.dataset.names);
      showAnswers();
      refreshList();
    };
  }
  const save = () => saveCsv("examples.csv", [["id", "name"], ...[...answers].map(([row, name]) => [data.ids[row], name])]);
  for (const button of document.querySelectorAll(".save-examples")) button.onclick = save;
  showAnswers();
}
