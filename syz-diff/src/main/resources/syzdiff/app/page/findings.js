// The tables of findings, and the page of each.

const GROUPS = [
  ['patched-only', 'Patched only'], ['suspected', 'Suspected'], ['behaviour-change', 'Behaviour changes'],
  ['affects-both', 'Affects both'], ['in-progress', 'In progress'], ['base-only', 'Base only'],
];

const tally = ({reproducer}) => reproducer.runs ? `${reproducer.crashes} of ${reproducer.runs}` : '–';
const fileLink = (finding, name, text) => link(route('file', finding.id, name), text || name);

function blameOf(finding) {
  const blame = data.result.blame.find(each => each.finding === finding.id);
  if (!blame || blame.of === 1) return null;
  const doubt = blame.skipped.length ? ` (or with patch ${blame.skipped.join(' or ')}, which could not be tested)` : '';
  return el('p', null, `It comes with patch ${blame.patch}/${blame.of}: ${blame.subject}${doubt}`);
}

function findingTable(name, findings) {
  const SHORTCUTS = {patched_report: 'report', base_report: 'base report', patched_crash_log: 'log', 'repro.prog': 'syz', 'repro.c': 'C'};
  const headings = ['Title', 'Seen on patched', 'Seen on base', 'Reproducer on patched', 'Reproducer on base', 'Files'];
  return table(name, headings, findings, finding => row([
    [link(route('finding', finding.id), finding.title), blameOf(finding)],
    finding.patched.crashes, finding.base.crashes, tally(finding.patched), tally(finding.base),
    Object.keys(SHORTCUTS).filter(file => finding.files.includes(file)).map(file => fileLink(finding, file, SHORTCUTS[file])),
  ]));
}

function findingsView() {
  const {findings, dismissed, notices, missing_detectors: missing} = data.result;
  const groups = GROUPS.map(([status, heading]) => [status, heading, findings.filter(each => each.status === status)]);
  if (dismissed.length) groups.push(['dismissed', 'Dismissed', dismissed]);
  const list = (heading, items) => items.length > 0 && [el('h2', null, heading), el('ul', null, items.map(item => el('li', null, item)))];
  return [
    groups.map(([status, heading, members]) => members.length
      ? [el('h2', null, `${heading} (${number(members.length)})`), findingTable(status, members)]
      : el('h2', {class: 'faint'}, `${heading}: none`)),
    list('What this kernel cannot detect', missing),
    list('Notices', notices),
  ];
}

function rerunCommand(finding) {
  const quote = word => /^[\w./:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const {patched, workdir} = data.result.provenance;
  return ['syz-diff', 'run', '-config', patched.config, `${workdir}/crashes/${finding.id}/repro.prog`].map(quote).join(' ');
}

function findingView(id) {
  const finding = [...data.result.findings, ...data.result.dismissed].find(each => each.id === id);
  if (!finding) return faint('There is no such finding. It may have been merged into another.');
  const {frames, calls, reproducer, files, other_titles: otherTitles} = finding;
  const marked = flag => flag ? {class: 'marked code'} : {class: 'code'};
  return [
    el('h2', null, badge(finding.status), ' ', finding.title),
    el('p', null, finding.reason), blameOf(finding),
    faint(`First seen after ${seconds(finding.first_seen_s)}` + (finding.decided_s == null ? '.' : `, decided after ${seconds(finding.decided_s)}.`)),
    otherTitles.length > 0 && faint('Also seen as: ' + otherTitles.join('; ')),
    el('h3', null, 'Evidence'),
    table('evidence', ['Kernel', 'Seen in fuzzing', 'Programs run', 'Reproducer showed it', 'Boots', 'Variants tried'], ['patched', 'base'], side => {
      const evidence = finding[side];
      return row([side, evidence.crashes, number(evidence.exposure.programs), tally(evidence), evidence.reproducer.boots, evidence.variants]);
    }),
    calls.length > 0 && [el('h3', null, 'Call by call'), table('differences', ['Call', 'Patched', 'Base', ''], calls,
      call => row([call.call, call.patched, call.base, call.differs && 'differs'], marked(call.differs)))],
    frames.length > 0 && [el('h3', null, 'Stack'), table('stack', ['Function', 'Source', ''], frames, frame => row(
      [frame.function + (frame.inlined ? ' [inline]' : ''), frame.file && `${frame.file}:${frame.line}`, frame.touched && 'changed by the patch'],
      marked(frame.touched)))],
    reproducer && [
      el('h3', null, 'Reproducer'), el('pre', null, reproducer.program),
      reproducer.standalone !== 'none' && faint(`repro.c is ${reproducer.standalone} in the guest.`),
      el('h3', null, 'Run it again'), el('pre', null, rerunCommand(finding)),
    ],
    files.length > 0 && [el('h3', null, 'Files'), el('ul', null, files.map(name => el('li', null, fileLink(finding, name))))],
  ];
}

function fileView(id, name) {
  const content = el('pre');
  const path = `crashes/${encodeURIComponent(id)}/${encodeURIComponent(name)}`;
  if (data.live) {
    api(path).catch(String).then(text => { content.textContent = text; });
  } else {
    content.textContent = data.files[`${id}/${name}`] ?? `This file did not fit into the report. It is ${path} in the workdir.`;
  }
  return [el('h2', null, name), el('p', null, link(route('finding', id), 'Back to the finding'), data.live && [' · ', link(path, 'raw')]), content];
}
