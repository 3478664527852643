'use strict';
// Builds elements. Strings only ever become text nodes, so untrusted text cannot become markup.

const data = JSON.parse(document.getElementById('data').textContent);

// An attribute whose name starts with "on" is an event handler, and one that is false is left out.
function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes || {})) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const link = (href, text) => el('a', {href}, text);
const route = (...parts) => '#/' + parts.map(encodeURIComponent).join('/');
const number = value => value.toLocaleString('en');
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
const sum = (items, part) => items.reduce((total, item) => total + part(item), 0);
const seconds = value => value == null ? '' : value.toFixed(0) + ' s';
const sentence = text => text.charAt(0).toUpperCase() + text.slice(1);
const faint = (...text) => el('p', {class: 'faint'}, text);
const problem = (...text) => el('p', {class: 'problem', role: 'alert'}, text);
const badge = status => el('span', {class: 'badge ' + status}, status);
const row = (cells, attributes) => el('tr', attributes, cells.map(cell => el('td', null, el('div', null, cell))));
const list = (heading, items) => items.length > 0 && [el('h2', null, heading), el('ul', null, items.map(item => el('li', null, item)))];
const shellWord = word => /^[\w./:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

const wrongLink = why => problem(`This link leads nowhere: ${why} `, link(route('findings'), 'Go to the findings'), '.');

// How many rows each long table shows, kept across updates.
const shownRows = new Map();

// A table that draws its rows a page at a time. On a narrow screen a row is a list of labelled cells.
function table(name, headings, items, toRow, atFirst = 100) {
  const MORE = 500;
  const body = el('tbody');
  const more = el('button', {onclick: () => fill(shownRows.get(name) + MORE)});
  const labelled = (item, index) => {
    const node = toRow(item, index);
    headings.forEach((heading, column) => { if (heading) node.children[column].dataset.label = heading; });
    return node;
  };
  const fill = limit => {
    const shown = body.children.length;
    shownRows.set(name, limit);
    body.append(...items.slice(shown, limit).map((item, index) => labelled(item, shown + index)));
    more.textContent = `Show more (${number(items.length - limit)} left)`;
    more.hidden = items.length <= limit;
  };
  fill(Math.max(shownRows.get(name) ?? 0, atFirst));
  const head = el('thead', null, el('tr', null, headings.map(text => el('th', null, text))));
  return el('div', {class: headings.length > 2 ? 'wide' : false, 'data-table': name}, el('table', null, head, body), more);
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

// A server that hangs is as good as gone.
const ANSWER_MILLIS = 15000;

// Rejects with a sentence for the reader.
async function api(path) {
  let response, text;
  try {
    response = await fetch(path, {signal: AbortSignal.timeout(ANSWER_MILLIS)});
    text = await response.text();
  } catch {
    throw new Error('The server does not answer.');
  }
  if (!response.ok) throw new Error(`The server says: ${text.trim()}`);
  return path.startsWith('api/') ? JSON.parse(text) : text;
}
