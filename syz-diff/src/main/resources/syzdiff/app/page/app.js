// The frame of the page: the verdict, the tabs, the reader's place, and keeping a live page up to date.

const REFRESH_MILLIS = 2000;

// `shows` picks the data that a view draws. It is redrawn only when that changes.
const VIEWS = {
  findings: {tab: 'Findings', draw: findingsView, shows: ({result}) => [
    result.findings, result.dismissed, result.blame, result.evidence?.retests, result.notices, result.missing_detectors, gaps()]},
  patch: {tab: 'Patch', draw: patchView, shows: ({result, details}) => [
    result.patch_coverage, removedLines(), result.findings.map(each => [each.id, each.frames]), result.blame, details.calls.length]},
  charts: {tab: 'Charts', draw: chartsView, shows: ({result, details}) => [details.timeline, result.stats]},
  vms: {tab: 'VMs', draw: vmsView, shows: ({details}) => [details.vms, lost]},
  calls: {tab: 'Calls', draw: callsView, shows: ({details}) => details.calls.length},
  corpus: {tab: 'Corpus', draw: corpusView},
  configs: {tab: 'Configs', draw: configsView, shows: ({result, details}) => [details.configs, result.provenance]},
  finding: {under: 'findings', draw: findingView, shows: ({result}, id) => [findingById(id), result.blame]},
  file: {under: 'findings', draw: fileView},
  program: {under: 'patch', draw: programView},
};

// The state that each part of the page was last drawn from.
const drawn = new Map();

// Why the last update failed; null if it did not.
let lost = null;
let updated = new Date();

// Leaves a part alone if nothing has changed, so that a selection or a focused button lasts.
function redraw(id, state, content) {
  const text = JSON.stringify(state);
  if (drawn.get(id) === text) return;
  drawn.set(id, text);
  document.getElementById(id).replaceChildren(el('div', null, content()));
}

// Without a cover letter, a series has the subject of its first patch, which says nothing of the rest.
function seriesName({subject, patches}) {
  if (patches.length < 2) return subject;
  return subject === patches[0].subject ? `A series of ${patches.length} patches` : `${subject} (${patches.length} patches)`;
}

function workDone() {
  const {stats} = data.result;
  const {patched, base} = programCounts();
  const fuzzed = patched > stats.programs ? ` (${number(stats.programs)} from the fuzzer)` : '';
  return patched + base > 0 && `${count(patched, 'program')} on patched${fuzzed}, ${number(base)} on base, in ${seconds(stats.seconds)}`;
}

function drawVerdict() {
  const {verdict, reason, finished, findings, blame, provenance: {series}} = data.result;
  const state = lost ? 'no connection' : 'running';
  const heading = 'syz-diff: ' + (finished ? verdict : verdict === 'regression' ? `${verdict} (${state})` : state);
  // The reason names the first bug. Any other finding may come with another patch.
  const blamed = verdict === 'regression' && blame.find(each => each.of > 1 && each.finding === findings[0]?.id);
  const others = new Set(blame.filter(each => blamed && each.patch !== blamed.patch && findings.some(({id}) => id === each.finding)).map(each => each.patch));
  const facts = [
    [series && seriesName(series), series?.base && `base: ${series.base}`].filter(Boolean).join(' · '),
    [linesRan(), workDone()].filter(Boolean).join(' · '),
  ];
  document.title = heading;
  document.getElementById('verdict').className = finished || verdict === 'regression' ? verdict : 'running';
  redraw('verdict', [heading, reason, blamed, [...others], facts], () => [
    el('h1', null, heading), el('p', null, reason),
    blamed && el('p', null, 'It comes with ', blamedPatch(blamed)),
    others.size > 0 && el('p', null, `Other findings come with patch ${[...others].sort((a, b) => a - b).join(' and ')}.`),
    facts.filter(Boolean).map(text => faint(text)),
  ]);
}

function drawConnection() {
  const {workdir} = data.result.provenance;
  redraw('connection', lost, () => lost && problem(
    `${lost} This page shows the run as it was at ${updated.toLocaleTimeString()}. The server ends with its run. For the result, open `,
    el('code', null, `${workdir}/report.html`), ', or run ', el('code', null, `syz-diff serve -workdir ${shellWord(workdir)}`), '.'));
}

// The view that the address names, and its parameters.
function addressed() {
  try {
    const [name, ...parameters] = location.hash.replace(/^#\/?/, '').split('/').map(decodeURIComponent);
    if (!name || Object.hasOwn(VIEWS, name)) return {name: name || 'findings', parameters};
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
  }
  return {};
}

function drawView() {
  const {name, parameters} = addressed();
  const view = VIEWS[name];
  redraw('tabs', [name], () => Object.keys(VIEWS).filter(key => VIEWS[key].tab).map(key =>
    el('a', {href: route(key), 'aria-current': key === (view?.under ?? name) && 'page'}, VIEWS[key].tab)));
  redraw('view', [location.hash, data.result.finished, view?.shows?.(data, ...parameters)], () => {
    closeCharts();
    return view ? view.draw(...parameters) : wrongLink(`the page has no part "${location.hash}".`);
  });
}

async function refresh() {
  try {
    // The result comes first, so that the counts of the VMs are never behind it.
    const result = await api('api/result');
    const parts = ['timeline', 'vms', ...(data.details.calls.length ? [] : ['calls', 'patches', 'configs'])];
    const answers = await Promise.all(parts.map(part => api('api/' + part)));
    // Another run may have taken over the address.
    if (result.provenance.started !== data.result.provenance.started) return location.reload();
    data.result = result;
    parts.forEach((part, index) => { data.details[part] = answers[index]; });
    lost = null;
    updated = new Date();
  } catch (error) {
    lost = error.message;
  }
  if (!data.result.finished) setTimeout(refresh, REFRESH_MILLIS);
  drawConnection();
  drawVerdict();
  if (getSelection().isCollapsed || data.result.finished) drawView();
}

// How far each address was scrolled when the reader left it.
const scrolled = new Map();

// A link to a line or a frame shows it. A tab, the back button and a reload keep the reader's place.
function arrive() {
  drawView();
  const target = document.getElementById('target');
  if (target && !history.state) target.scrollIntoView({block: target.tagName === 'H2' ? 'start' : 'center'});
  else scrollTo(0, scrolled.get(location.href) ?? history.state?.scroll ?? 0);
  rememberPlace();
}

function rememberPlace() {
  history.replaceState({scroll: scrollY}, '');
}

function drawCharts() {
  if (!plots.length) return;
  drawn.delete('view');
  drawView();
}

history.scrollRestoration = 'manual';
addEventListener('hashchange', ({oldURL}) => {
  scrolled.set(oldURL, scrollY);
  arrive();
});
addEventListener('scrollend', rememberPlace);
addEventListener('resize', drawCharts);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawCharts);
drawVerdict();
arrive();
if (data.live && !data.result.finished) setTimeout(refresh, REFRESH_MILLIS);
