"use strict";

// A browser takes many seconds to lay out 100,000 rows, so they are shown in parts.
const rowsAtOnce = 200;

const element = (id) => document.getElementById(id);
const table = JSON.parse(element("data").textContent);
const width = table.columns.length;
const fold = (text) => text.normalize().toLowerCase();
const foldedTexts = table.texts.map(fold);
const textIndex = (row, column) => table.cells[row * width + column];

const allRows = Array.from({ length: table.cells.length / width }, (_, row) => row);
let found = allRows;

function append(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

// A term is [-][column: or column=]word, where the word may be in double quotes.
// Anything else before ":" or "=" is part of the word, as in CN=admin.
function parseTerms(query) {
  const names = table.columns.map(fold);
  const term = new RegExp(`(-(?=\\S))?(?:(${names.join("|")})([:=]))?(?:"((?:[^"]|"")*)"?|(\\S+))`, "gi");
  return Array.from(query.matchAll(term), ([, minus, name, operator, quoted, bare]) => {
    const word = quoted === undefined ? bare : quoted.replaceAll('""', '"');
    const foldedWord = fold(word);
    return {
      wanted: !minus,
      columns: name ? [names.indexOf(fold(name))] : names.map((_, column) => column),
      // NiFi tells Alice from alice, so a whole cell must match in case too.
      matches: operator === "=" ? table.texts.map((text) => text === word) : foldedTexts.map((text) => text.includes(foldedWord)),
    };
  });
}

function search() {
  const terms = parseTerms(element("search").value);
  const holds = (term, row) => term.columns.some((column) => term.matches[textIndex(row, column)]) === term.wanted;
  found = allRows.filter((row) => terms.every((term) => holds(term, row)));
  element("rows").replaceChildren();
  showMore();
}

function showMore() {
  const body = element("rows");
  for (const row of found.slice(body.rows.length, body.rows.length + rowsAtOnce)) {
    const line = append(body, "tr");
    table.columns.forEach((_, column) => append(line, "td", table.texts[textIndex(row, column)]));
  }
  const number = (n) => n.toLocaleString("en");
  const complete = body.rows.length === found.length;
  element("more").hidden = complete;
  element("count").textContent =
    `${number(found.length)} of ${number(allRows.length)} rows` + (complete ? "" : `; the first ${number(body.rows.length)} are shown`);
}

function sortBy(column) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const rank = [];
  [...table.texts.keys()].sort((a, b) => compare(table.texts[a], table.texts[b])).forEach((index, i) => (rank[index] = i));
  allRows.sort((a, b) => rank[textIndex(a, column)] - rank[textIndex(b, column)]);
  for (const heading of element("columns").cells) {
    heading.ariaSort = heading.cellIndex === column ? "ascending" : null;
  }
  search();
}

function searchForCell({ target }) {
  const isCopying = !getSelection().isCollapsed;
  if (target.tagName !== "TD" || isCopying) {
    return;
  }
  const term = `${fold(table.columns[target.cellIndex])}="${target.textContent.replaceAll('"', '""')}"`;
  element("search").value = `${element("search").value} ${term}`.trim();
  search();
}

document.title = element("title").textContent = table.title;
element("subtitle").textContent = table.subtitle;
table.warnings.forEach((warning) => append(element("warnings"), "li", warning));
table.columns.forEach((name, column) => append(append(element("columns"), "th"), "button", name).addEventListener("click", () => sortBy(column)));
element("search").addEventListener("input", search);
element("rows").addEventListener("click", searchForCell);
element("more").addEventListener("click", showMore);
search();
