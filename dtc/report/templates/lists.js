// Lists that can be searched, sorted and saved. One holds only the rows that have been scrolled to.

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
const folded = (text) => text.normalize("NFD").replace(/\p{M}|,|(?<=\d)(st|nd|rd|th)\b/gu, "").toLowerCase();

/** Other ways in which a person writes the first ISO date in a text, each after a space. */
function dateSpellings(text) {
  const [date, year, mm, dd] = text.match(/(\d{4})-(\d\d)-(\d\d)/) ?? [], month = MONTHS[mm - 1];
  if (!month) return "";
  const weekday = DAYS[new Date(date).getUTCDay()];
  const named = [month, month.slice(0, 3)].flatMap((name) => [`${weekday} ${+dd} ${name}`, `${dd} ${name}`, `${name} ${+dd}`]);
  const numeric = [`${dd}/${mm}`, `${mm}/${dd}`, `${+dd}/${+mm}`, `${+mm}/${+dd}`].map((day) => ` ${day}/${year}`);
  return [...named.map((day) => ` ${day} ${year}`), ...numeric, ` ${dd}.${mm}.${year}`].join("|");
}

/** Download rows of cells. As in our other CSV files, no text can run as a formula. */
function saveCsv(name, rows) {
  const cell = (value) => {
    const text = String(Number.isNaN(value) ? "" : value ?? "");
    const safe = /^\s*[-+=@]/.test(text) && Number.isNaN(+text) ? `'${text}` : text;
    return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const file = new Blob(rows.map((row) => `${row.map(cell).join(",")}\n`), { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

/**
 * Fill the element `id` with a list of `count` rows, and return a function that refreshes it.
 * A column is {name, value(row), text(row)?, colour(row)?}: `value` is sorted and saved, and `text`,
 * if it is another, is shown. Columns of text are searched. `keep(row)` filters, `controls` are more
 * elements for the bar, `file` names the download, and `nothing` is said when no row is found.
 */
function list(id, { count, columns, file, onClick, keep = () => true, controls = [], nothing = "" }) {
  const BATCH = 200, all = Array.from({ length: count }, (_, row) => row), texts = [];
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const tally = element("span", { className: "note found", ariaLive: "polite" }), cut = element("p", { className: "note on-paper" });
  const save = () => saveCsv(file, [columns.map(({ name }) => name), ...found.map((row) => columns.map(({ value }) => value(row)))]);
  const heads = columns.map(({ name }, i) => element("th", {}, element("button", { onclick: () => sortBy(i) }, name)));
  const body = element("tbody"), table = element("table", { className: "text" }, element("thead", {}, element("tr", {}, ...heads)), body);
  const box = element("div", { className: "scroll" }, table);
  const bar = element("div", { className: "controls" }, search, ...controls, element("button", { className: "action", onclick: save }, "Save as CSV"), tally);
  let ordered = all, found;

  function sortBy(i) {
    const sign = heads[i].getAttribute("aria-sort") === "ascending" ? -1 : 1, values = all.map(columns[i].value);
    heads.forEach((head, j) => head.setAttribute("aria-sort", j !== i ? "none" : sign > 0 ? "ascending" : "descending"));
    const blank = (value) => value === null || value === "" || Number.isNaN(value);
    const compare = (a, b) => blank(a) - blank(b) || sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    ordered = all.toSorted((a, b) => compare(values[a], values[b]));
    refresh();
  }

  function more() {
    for (const row of found.slice(body.rows.length, body.rows.length + BATCH)) {
      const cells = columns.map(({ value, text = value, colour }, i) => {
        const shown = Number.isNaN(text(row)) ? "" : text(row) ?? "";
        return element("td", {}, colour?.(row) ? colourTag(colour(row)) : "", onClick && !i ? element("button", {}, shown) : shown);
      });
      body.append(element("tr", { onclick: () => onClick?.(row) }, ...cells));
    }
    cut.textContent = body.rows.length < count ? `Only ${counted(body.rows.length)} of the ${counted(count)} rows are printed. The page itself has them all.` : "";
  }

  function refresh() {
    const query = folded(search.value.trim()), first = (row) => folded(String(columns[0].value(row)));
    const textOf = (row) => (texts[row] ??= folded(columns.map(({ value }) => value(row)).filter((value) => typeof value === "string").join("|")));
    const matches = (row) => !query || textOf(row).includes(query) || dateSpellings(textOf(row)).includes(` ${query}`);
    found = ordered.filter((row) => keep(row) && matches(row));
    if (query && found.length < 10 * BATCH) found.sort((a, b) => (first(b) === query) - (first(a) === query));
    tally.textContent = `${counted(found.length)} of ${counted(count)}${found.length || !nothing ? "" : `. ${nothing}`}`;
    body.replaceChildren();
    box.scrollTop = 0;
    more();
  }

  bar.oninput = refresh;
  search.onkeydown = ({ key }) => void (key === "Enter" && found.length && onClick?.(found[0]));
  box.onscroll = () => box.scrollTop + 2 * box.clientHeight > box.scrollHeight && more();
  byId(id).classList.add("list");
  byId(id).replaceChildren(bar, cut, box);
  refresh();
  return () => ((texts.length = 0), refresh());
}
