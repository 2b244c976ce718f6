// Lists that can be searched, sorted and saved. One holds only the rows that have been scrolled to.

const BATCH = 100; // rows
const MONTHS = "january february march april may june july august september october november december".split(" ");
const DAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const collator = new Intl.Collator("en", { numeric: true });

/** An element. Texts among the children stay text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const colourTag = (colour) => element("span", { className: "tag", style: `background: ${colour}` });
const counted = (number) => number.toLocaleString("en");
const isBlank = (value) => (value ?? "") === "" || Number.isNaN(value);
const folded = (text) => text.normalize("NFD").replace(/\p{M}|,|(?<=\d)(st|nd|rd|th)\b/gu, "").toLowerCase();

/** What the reader has entered on this very page, after replacing it with any `entries`. */
function remembered(entries) {
  try {
    if (entries) localStorage.setItem(byId("payload").dataset.key, JSON.stringify(entries));
    return JSON.parse(localStorage.getItem(byId("payload").dataset.key));
  } catch {} // a browser may forbid storage, and the page works without it
}

/** Other ways in which a person writes the first ISO date in a text, each after a space. */
function dateSpellings(text) {
  const [date, year, mm, dd] = text.match(/(\d{4})-(\d\d)-(\d\d)/) ?? [], month = MONTHS[mm - 1];
  if (!month) return "";
  const weekday = DAYS[new Date(date).getUTCDay()];
  const named = (name) => [`${weekday} ${+dd} ${name}`, `${dd} ${name}`, `${name} ${+dd}`];
  const numeric = [`${dd}/${mm}/`, `${mm}/${dd}/`, `${+dd}/${+mm}/`, `${+mm}/${+dd}/`, `${dd}.${mm}.`];
  const days = [...[month, month.slice(0, 3)].flatMap(named).map((day) => `${day} `), ...numeric];
  return days.map((day) => ` ${day}${year}`).join("|");
}

/** Download rows of cells. As in our other CSV files, no text can run as a formula. */
function saveCsv(name, rows) {
  const cell = (value) => {
    const text = isBlank(value) ? "" : String(value);
    const safe = /^\s*[-+=@]/.test(text) && Number.isNaN(+text) ? `'${text}` : text;
    return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const file = new Blob([rows.map((row) => `${row.map(cell).join(",")}\n`).join("")], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

/**
 * Fill the element `id` with a list of `count` rows, and return a function that refreshes it.
 * A column is {name, value(row), text(row)?, colour(row)?}: `value` is sorted and saved, and `text`,
 * if it is another, is shown. Columns of text are searched. `keep(row)` filters, `controls` are more
 * elements for the bar, `file` names the download, and `nothing` is said when no row is found.
 */
function list(id, { count, columns, file, onClick, keep = () => true, controls = [], nothing = "" }) {
  const all = span(0, count), texts = [];
  const valuesOf = (row) => columns.map(({ value }) => value(row));
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const save = element("button", { className: "action" }, "Save as CSV");
  const tally = element("span", { className: "note found", ariaLive: "polite" });
  const bar = element("div", { className: "controls", oninput: refresh }, search, ...controls, save, tally);
  const heads = columns.map(({ name }, i) => element("th", { onclick: () => sortBy(i) }, element("button", {}, name)));
  const head = element("thead", {}, element("tr", {}, ...heads)), body = element("tbody");
  const box = element("div", { className: "scroll" }, element("table", { className: "text" }, head, body));
  const cut = element("p", { className: "note on-paper" });
  let ordered = all, found;

  function sortBy(i) {
    const sign = heads[i].getAttribute("aria-sort") === "ascending" ? -1 : 1, values = all.map(columns[i].value);
    for (const other of heads) other.removeAttribute("aria-sort");
    heads[i].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    ordered = all.toSorted((a, b) => isBlank(values[a]) - isBlank(values[b]) || compare(values[a], values[b]));
    refresh();
  }

  function more() {
    for (const row of found.slice(body.rows.length, body.rows.length + BATCH)) {
      const cells = columns.map(({ value, text = value, colour }, i) => {
        const shown = isBlank(text(row)) ? "" : text(row), tag = colour?.(row) ? colourTag(colour(row)) : "";
        return element("td", {}, tag, onClick && !i ? element("button", {}, shown) : shown);
      });
      body.append(element("tr", { onclick: () => onClick?.(row) }, ...cells));
    }
    const printed = `Only ${counted(body.rows.length)} of the ${counted(count)} rows are printed.`;
    cut.textContent = body.rows.length < count ? `${printed} The page itself has them all.` : "";
  }

  function refresh() {
    const query = folded(search.value.trim()), exact = (row) => folded(String(columns[0].value(row))) === query;
    const textOf = (row) => (texts[row] ??= folded(valuesOf(row).filter((one) => typeof one === "string").join("|")));
    const matches = (text) => text.includes(query) || dateSpellings(text).includes(` ${query}`);
    found = ordered.filter((row) => keep(row) && (!query || matches(textOf(row))));
    if (query) found = [...found.filter(exact), ...found.filter((row) => !exact(row))];
    tally.textContent = `${counted(found.length)} of ${counted(count)}${!found.length && nothing ? `. ${nothing}` : ""}`;
    body.replaceChildren();
    more();
  }

  save.onclick = () => saveCsv(file, [columns.map(({ name }) => name), ...found.map(valuesOf)]);
  search.addEventListener("keydown", ({ key }) => key === "Enter" && found.length && onClick?.(found[0]));
  box.onscroll = () => box.scrollTop + 2 * box.clientHeight > box.scrollHeight && more();
  byId(id).classList.add("list");
  byId(id).replaceChildren(bar, cut, box);
  refresh();
  return () => texts.splice(0) && refresh();
}
