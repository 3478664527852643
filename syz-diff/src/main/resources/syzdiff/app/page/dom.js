'use strict';
// Builds elements. Strings only ever become text nodes, so untrusted text cannot become markup.

const data = JSON.parse(document.getElementById('data').textContent);

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes || {})) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const link = (href, text) => el('a', {href}, text);
const route = (...parts) => '#/' + parts.map(encodeURIComponent).join('/');
const number = value => value.toLocaleString('en');
const seconds = value => value == null ? '' : value.toFixed(0) + ' s';
const faint = text => el('p', {class: 'faint'}, text);
const badge = status => el('span', {class: 'badge ' + status}, status);
const row = (cells, attributes) => el('tr', attributes, cells.map(cell => el('td', null, cell)));

// How many rows each long table shows, kept across updates.
const shownRows = new Map();

// A table that draws its rows a page at a time.
function table(name, headings, items, toRow) {
  const PAGE = 100;
  const body = el('tbody');
  const more = el('button');
  const fill = limit => {
    shownRows.set(name, limit);
    body.append(...items.slice(body.children.length, limit).map(toRow));
    more.textContent = `Show more (${number(items.length - limit)} left)`;
    more.hidden = items.length <= limit;
  };
  more.onclick = () => fill(shownRows.get(name) + 5 * PAGE);
  fill(shownRows.get(name) || PAGE);
  const head = el('thead', null, el('tr', null, headings.map(text => el('th', null, text))));
  return el('div', {class: 'scroll', 'data-table': name}, el('table', null, head, body), more);
}

// Whether the reader has opened each section, kept across updates.
const openSections = new Map();

// A folding section whose content is built when it is first opened.
function section(name, heading, openAtFirst, content) {
  const node = el('details', null, el('summary', null, heading));
  const build = () => {
    openSections.set(name, node.open);
    if (node.open && node.children.length === 1) node.append(content());
  };
  node.open = openSections.get(name) ?? openAtFirst;
  node.ontoggle = build;
  build();
  return node;
}

async function api(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return path.startsWith('api/') ? response.json() : response.text();
}
