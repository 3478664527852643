// The first tab, which says what to do next, and the page of each finding.

// Findings that may be the patch's doing come before the lines that did not run, and the others after.
const URGENT = {'patched-only': 'Only on the patched kernel', suspected: 'Suspected', 'behaviour-change': 'Behaviour changes', 'in-progress': 'In progress'};
const HARMLESS = {'affects-both': 'On both kernels', 'base-only': 'Only on base'};
const NO_SUCH_FINDING = 'the run has no such finding. It may have been merged into another.';

const findingById = id => [...data.result.findings, ...data.result.dismissed].find(each => each.id === id);
// The other kinds are found by measuring or comparing, which a plain run of the reproducer does not do.
const showsItself = ({kind}) => ['crash', 'hang', 'lost-machine', 'agent-failure'].includes(kind);
const tally = ({reproducer}) => reproducer.runs ? `${reproducer.crashes} of ${count(reproducer.runs, 'run')}` : '–';

function blamedPatch({patch, of, subject, skipped}) {
  return [
    link(route('patch', patch), `patch ${patch}/${of}: ${subject}`),
    skipped.length > 0 && ` (or with patch ${skipped.join(' or ')}, which could not be tested)`,
  ];
}

function blameOf(finding) {
  const blame = data.result.blame.find(each => each.finding === finding.id && each.of > 1);
  return blame && el('p', null, 'It comes with ', blamedPatch(blame));
}

function findingTable(name, heading, findings) {
  const SHORTCUTS = {patched_report: 'report', base_report: 'base report', patched_crash_log: 'log', 'repro.prog': 'syz', 'repro.c': 'C'};
  const headings = ['Title', 'Seen on patched', 'Seen on base', 'Reproducer on patched', 'Reproducer on base', 'Files'];
  return findings.length > 0 && [el('h2', null, `${heading} (${number(findings.length)})`), table('findings/' + name, headings, findings, finding => row([
    [link(route('finding', finding.id), finding.title), blameOf(finding)],
    number(finding.patched.crashes), number(finding.base.crashes), tally(finding.patched), tally(finding.base),
    Object.keys(SHORTCUTS).filter(file => finding.files.includes(file)).map(file => [fileLink(finding, file, SHORTCUTS[file]), ' ']),
  ]))];
}

function nextSteps() {
  const {verdict, finished, reasons, findings} = data.result;
  const bug = findings.find(finding => finding.status === 'patched-only' && finding.reproducer);
  if (bug) {
    return [
      el('h2', null, 'What to do next'),
      el('p', null, 'Read ', link(route('finding', bug.id), 'the evidence and the reproducer'), '.',
        showsItself(bug) && ' In the workdir, this command shows the bug again:'),
      showsItself(bug) && inWorkdir('rerun', bug),
    ];
  }
  return finished && verdict === 'attention' && reasons.length > 0 && [
    el('h2', null, 'What to do next'),
    el('ul', {id: 'reasons'}, reasons.map(({text, advice}) => el('li', null, sentence(text), advice && el('div', {class: 'advice'}, advice)))),
  ];
}

function findingsView() {
  const {findings, dismissed, notices, finished, stats, missing_detectors: missing} = data.result;
  const retests = data.result.evidence?.retests ?? [];
  const tables = groups => Object.entries(groups).map(([status, heading]) =>
    findingTable(status, heading, findings.filter(each => each.status === status)));
  return [
    list('Findings of the earlier version', retests.map(({outcome, title, detail}) => `${outcome.replace('-', ' ')}: ${title} (${detail})`)),
    nextSteps(), tables(URGENT), gapsSection(), list('Notices', notices),
    tables(HARMLESS), findingTable('dismissed', 'Dismissed', dismissed),
    findings.length === 0 && el('h2', {class: 'faint'}, !finished ? 'No findings so far' : stats.programs ? 'No findings' : 'Nothing was fuzzed'),
    finished && checksSection(), list('What this kernel cannot detect', missing),
  ];
}

function checksSection() {
  const {stats, evidence, findings} = data.result;
  if (!stats.programs || !evidence?.checks) return null;
  const {ran, unseen} = evidence.checks;
  // A program that crashes is counted for no check.
  const crashed = findings.some(finding => finding.kind === 'crash' && finding.patched.crashes > 0);
  // Light VMs run the changed code too, so other checks can have seen more programs than this one.
  const name = check => check === 'crashes' ? 'crashes, with every detector on' : data.checks[check];
  return [
    ran.length > 0 && [el('h2', null, 'What was checked'), table('checks', ['Check', 'Programs that ran the changed code'], ran,
      ({check, programs}) => row([name(check), number(programs)]))],
    list('What this run could not see', unseen.filter(kind => kind !== 'crash' || !crashed).map(kind => data.bug_kinds[kind])),
  ];
}

// The workdir may have moved since the run, so these commands are to be run inside it.
function inWorkdir(verb, finding) {
  return command(`syz-diff ${verb} . ${shellWord(finding.id.slice(0, 8))}${finding.status === 'base-only' ? ' -base' : ''}`);
}

function frameRow(frame, wanted) {
  const change = changeAt(frame);
  const placed = frame.file && data.details.patches.length > 0;
  const label = change?.changed ? 'this line is changed'
    : frame.touched && (placed ? 'this function is changed, but not this line' : 'this function is changed');
  return row(
    [frame.function + (frame.inlined ? ' [inline]' : ''), frame.file && placeKey(frame.file, frame.line), change ? link(routeToLine(change.line), label) : label],
    {class: change?.changed ? 'marked code' : frame.touched ? 'near code' : 'code', id: wanted && 'target'});
}

function reproducerSection(finding) {
  const STANDALONE = {
    confirmed: 'repro.c was compiled and run on the patched kernel, and showed it too.',
    unconfirmed: 'repro.c has not been seen to show it. Prefer repro.prog.',
  };
  const {id, reproducer, files} = finding;
  const offered = ['repro.prog', 'repro.c'].filter(name => files.includes(name));
  return reproducer && [
    el('h3', null, 'Reproducer'), el('pre', null, reproducer.program),
    buttons(Object.assign({}, ...offered.map(name => fileActions(id, name)))),
    showsItself(finding) && STANDALONE[reproducer.standalone] && faint(STANDALONE[reproducer.standalone]),
    el('h3', null, 'Run it again, in the workdir'), inWorkdir('rerun', finding),
    !showsItself(finding) && faint('This only makes the calls. It does not measure or compare them as the run did.'),
    el('h3', null, 'Boot it with a shell and gdb'), inWorkdir('debug', finding),
  ];
}

function evidenceSection(finding) {
  const totals = programCounts();
  const other = ['patched', 'base'].some(side => finding[side].exposure.programs !== totals[side]);
  return [
    el('h3', null, 'Evidence'),
    table('evidence', ['Kernel', 'Times seen', 'Reproducer showed it in', 'Boots for that', 'Variants tried'], ['patched', 'base'], side => {
      const {crashes, exposure, reproducer, variants} = finding[side];
      const among = exposure.programs > 0 ? ` in ${count(exposure.programs, 'program')}` : '';
      return row([side, number(crashes) + among, tally(finding[side]), reproducer.boots, number(variants)]);
    }),
    other && finding.patched.exposure.programs > 0
      && faint('Programs are counted up to the last update of this finding, and include earlier runs in this workdir.'),
  ];
}

// `frame` is the index of a frame to show.
function findingView(id, frame) {
  const finding = findingById(id);
  if (!finding) return wrongLink(NO_SUCH_FINDING);
  const {frames, calls, files, other_titles: otherTitles} = finding;
  const reportIsTheEvidence = files.includes('patched_report') && (finding.kind === 'leak' || frames.length + calls.length === 0);
  return [
    el('h2', null, badge(data.result.dismissed.includes(finding) ? 'dismissed' : finding.status), ' ', finding.title),
    el('p', null, finding.reason), blameOf(finding),
    faint(`First seen after ${seconds(finding.first_seen_s)}` + (finding.decided_s == null ? '.' : `, decided after ${seconds(finding.decided_s)}.`)),
    otherTitles.length > 0 && faint('Also seen as: ' + otherTitles.join('; ')),
    calls.length > 0 && [el('h3', null, 'Call by call'), table('differences', ['Call', 'Patched', 'Base', ''], calls,
      call => row([call.call, call.patched, call.base, call.differs && 'differs'], {class: call.differs ? 'marked code' : 'code'}))],
    frames.length > 0 && [el('h3', null, finding.kind === 'leak' ? 'Where it was allocated' : 'Stack'), table('stack', ['Function', 'Source', 'In the patch'], frames,
      (each, index) => frameRow(each, String(index) === frame), frames.length)],
    reproducerSection(finding),
    reportIsTheEvidence && [el('h3', null, 'Report'), fileText(id, 'patched_report')],
    evidenceSection(finding),
    files.length > 0 && [el('h3', null, 'Files'), el('ul', null, files.map(name => el('li', null, fileLink(finding, name))))],
  ];
}
