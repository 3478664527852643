// The frame of the page: the verdict, the tabs, and keeping a live page up to date.

const REFRESH_MILLIS = 2000;

// `shows` picks the data that a view draws. It is redrawn only when that changes.
const VIEWS = {
  findings: {tab: 'Findings', draw: findingsView, shows: ({result}) => [result.findings, result.blame, result.notices, result.missing_detectors]},
  patch: {tab: 'Patch', draw: patchView, shows: ({result}) => [result.patch_coverage, result.evidence?.exercise.removed]},
  charts: {tab: 'Charts', draw: chartsView, shows: ({details}) => details.timeline},
  vms: {tab: 'VMs', draw: vmsView, shows: ({details}) => details.vms},
  calls: {tab: 'Calls', draw: callsView, shows: ({details}) => details.calls.length},
  corpus: {tab: 'Corpus', draw: corpusView},
  configs: {tab: 'Configs', draw: configsView},
  finding: {under: 'findings', draw: findingView, shows: ({result}) => result.findings},
  file: {under: 'findings', draw: fileView},
  program: {under: 'patch', draw: programView},
};

let drawn = null;
let unreachable = false;

function drawVerdict() {
  const {verdict, reason, reasons, finished, stats, patch_coverage: coverage, provenance: {series}} = data.result;
  const settled = finished || verdict === 'regression';
  const heading = finished ? verdict : settled ? `${verdict} (still running)` : 'running';
  const header = document.getElementById('verdict');
  header.className = settled ? verdict : 'running';
  header.replaceChildren(
    el('h1', null, `syz-diff: ${heading}`),
    el('p', null, reason),
    ...(finished && verdict === 'attention' && reasons.length ? [el('ul', {id: 'reasons'}, reasons.map(({text, advice}) =>
      el('li', null, text === reason ? '' : text + ' ', el('span', {class: 'faint'}, advice))).filter(item => item.textContent))] : []),
    faint([
      series?.subject, series?.base && `base ${series.base}`,
      series && `${coverage.reached} of ${coverage.reachable} changed lines ran`,
      `${number(stats.programs)} programs on patched, ${number(stats.base_programs)} on base`, seconds(stats.seconds),
      unreachable && 'the server no longer answers; report.html in the workdir has the result',
    ].filter(Boolean).join(' · ')));
  document.title = `syz-diff: ${heading}`;
}

function draw(always) {
  drawVerdict();
  const [wanted, ...parameters] = location.hash.slice(2).split('/').map(decodeURIComponent);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : 'findings';
  const view = VIEWS[name];
  const state = JSON.stringify(view.shows?.(data));
  if (!always && (state === drawn || !getSelection().isCollapsed)) return;
  drawn = state;
  document.getElementById('tabs').replaceChildren(...Object.keys(VIEWS).filter(key => VIEWS[key].tab).map(key =>
    el('a', {href: route(key), ...(key === (view.under ?? name) && {'aria-current': 'page'})}, VIEWS[key].tab)));
  closeCharts();
  document.getElementById('view').replaceChildren(el('div', null, view.draw(...parameters)));
}

async function refresh() {
  try {
    const parts = ['timeline', 'vms', ...(data.details.calls.length ? [] : ['calls', 'patches', 'configs'])];
    const [result, ...answers] = await Promise.all(['result', ...parts].map(part => api('api/' + part)));
    data.result = result;
    parts.forEach((part, index) => { data.details[part] = answers[index]; });
    unreachable = false;
  } catch {
    unreachable = true;
  }
  draw(false);
  if (!data.result.finished) setTimeout(refresh, REFRESH_MILLIS);
}

addEventListener('hashchange', () => { draw(true); scrollTo(0, 0); });
addEventListener('resize', () => plots.length && draw(true));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => draw(true));
draw(true);
if (data.live && !data.result.finished) setTimeout(refresh, REFRESH_MILLIS);
