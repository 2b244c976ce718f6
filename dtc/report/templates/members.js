// The searchable list of members. It holds only the rows that have been scrolled to.

function listMembers(onClick) {
  const BATCH = 100;
  const { ids, labels, clusters, percent, unusualness } = data;
  const body = byId("members").tBodies[0], box = byId("members").parentElement;
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const ranks = new Map(Array.from(unusualness.first, (row, rank) => [row, rank]));
  const rank = (row) => ranks.get(row) ?? ranks.size + 100 - unusualness.percent[row];
  const orders = { unusual: (a, b) => rank(a) - rank(b), doubtful: (a, b) => percent[a] - percent[b] };
  let found = [], searched;

  function more() {
    for (const row of found.slice(body.rows.length, body.rows.length + BATCH)) {
      const line = body.insertRow(), cell = (...content) => line.insertCell().append(...content);
      cell(Object.assign(document.createElement("button"), { textContent: ids[row] }));
      cell(clusterTag(clusters[row]), data.names[clusters[row]]);
      cell(`${percent[row]}%`);
      cell(`${unusualness.percent[row]}%`);
      if (labels) cell(labels[row]);
      line.onclick = () => onClick(row);
    }
  }

  function search() {
    const query = folded(byId("search").value.trim()), cluster = byId("only").value;
    found = [...ids.keys()];
    if (cluster) found = found.filter((row) => clusters[row] === +cluster);
    if (query) {
      searched ??= ids.map(folded);
      found = found.filter((row) => searched[row].includes(query));
      found.sort((a, b) => (searched[b] === query) - (searched[a] === query));
    }
    const order = orders[byId("order").value];
    if (order) found.sort(order);
    byId("found").textContent = `${found.length.toLocaleString("en")} of ${ids.length.toLocaleString("en")}`;
    body.replaceChildren();
    box.scrollTop = 0;
    more();
  }

  for (const id of ["search", "only", "order"]) byId(id).oninput = search;
  byId("search").addEventListener("keydown", ({ key }) => key === "Enter" && found.length && onClick(found[0]));
  box.onscroll = () => box.scrollTop + 2 * box.clientHeight > box.scrollHeight && more();
  search();
}

function clusterTag(cluster) {
  const tag = Object.assign(document.createElement("span"), { className: "tag" });
  tag.style.background = data.colours[cluster];
  return tag;
}
