// The patch as a diff, each changed line coloured by its coverage.

const byPlace = lines => new Map(lines.map(line => [placeKey(line.path, line.line), line]));
const routeToLine = ({final}) => route('patch', 'line', final.path, final.line);

// For each line of the diffs, the links to the findings whose stacks lead to it.
function stackLinks() {
  const links = new Map();
  for (const finding of data.result.findings) {
    finding.frames.forEach((frame, index) => {
      const change = changeAt(frame);
      if (!change) return;
      if (!links.has(change.line)) links.set(change.line, new Map());
      const own = links.get(change.line);
      const text = change.exact ? 'This line is on the stack of ' : `${frame.function}, at line ${frame.line}, is on the stack of `;
      if (!own.has(finding)) own.set(finding, () => [text, link(route('finding', finding.id, index), finding.title)]);
    });
  }
  return links;
}

// What the margin says about a line, as {style, label, note}.
function marginOf(line, known) {
  const ran = (coverage, text) => coverage.program ? link(route('program', coverage.program), text) : text;
  if (line.kind === 'REMOVED') {
    if (line.base.lostIn) return {style: 'removed', note: `added by patch ${line.base.lostIn}`};
    const coverage = known.removed.get(placeKey(line.base.path, line.base.line));
    if (!coverage || coverage.state === 'not-code') return {style: 'removed'};
    // What counts for a check is whether its branch was taken, not whether its condition ran.
    const labels = coverage.required
      ? {reached: 'taken on base', 'not-reached': 'branch not seen'}
      : {reached: 'ran on base', 'not-reached': 'not run on base', 'not-built': 'not built'};
    return {
      style: coverage.required && coverage.state !== 'reached' ? 'removed open' : 'removed',
      label: ran(coverage, labels[coverage.state] ?? 'unknown on base'),
      note: [coverage.required && 'a check whose branch base must take', coverage.note].filter(Boolean).join('; '),
    };
  }
  if (line.final.lostIn) return line.kind === 'ADDED' ? {style: 'replaced', label: `gone in patch ${line.final.lostIn}`} : {};
  const key = placeKey(line.final.path, line.final.line);
  const coverage = series().shownAt.get(key) === line && known.changed.get(key);
  if (!coverage) return {};
  return {
    style: coverage.state, label: ran(coverage, spaced(coverage.state)),
    note: [line.kind === 'CONTEXT' && coverage.state !== 'not-code' && 'next to removed lines', noteOf(coverage)].filter(Boolean).join('; '),
  };
}

function diffLine(line, known) {
  const MAX_LINKS = 3;
  const {style, label, note} = marginOf(line, known);
  const stacks = [...known.stacks.get(line)?.values() ?? []].slice(0, MAX_LINKS);
  return el('div', {class: style ?? false, id: line === known.wanted && 'target'},
    el('span', {class: 'state'}, label), el('span', {class: 'number'}, line.final?.line),
    el('span', {class: 'text'}, ({ADDED: '+', REMOVED: '-'}[line.kind] ?? ' ') + line.text,
      note && el('span', {class: 'note faint'}, note),
      stacks.map(text => el('span', {class: 'note stack'}, text()))));
}

function fileDiff(file, known) {
  if (!file.hunks.length) return faint(file.binary ? 'A binary file.' : 'No line changes.');
  return el('div', {class: 'diff code'}, file.hunks.map(hunk => [
    el('div', {class: 'hunk'}, `@@ -${hunk.start.old} +${hunk.start.new} @@ ${hunk.heading}`),
    hunk.lines.map(line => diffLine(line, known)),
  ]));
}

function lineAt(side, path, at) {
  const {files, shownAt} = series();
  if (side === 'line') return shownAt.get(placeKey(path, at));
  return files.flatMap(file => file.hunks.flatMap(hunk => hunk.lines))
    .find(({base}) => side === 'removed' && base && !base.lostIn && placeKey(base.path, base.line) === placeKey(path, at));
}

function legend(changed) {
  const byState = Map.groupBy(changed, line => line.state);
  return el('p', {class: 'legend'}, ['reached', ...GAPS, 'not-code'].filter(state => byState.has(state)).map(state =>
    el('span', {class: state}, `${number(byState.get(state).length)} ${spaced(state)}`)));
}

function functionsTable() {
  const {functions} = data.result.patch_coverage;
  return functions.length > 0 && [el('h2', null, 'Changed functions'), table('functions', ['Function', 'State'], functions,
    each => row([el('code', null, each.name), each.entered ? 'entered' : each.instrumented ? 'not entered' : 'not instrumented']))];
}

// Shows patch N for ('N'), a line of the patched source for ('line', path, number), and one of base for ('removed', ...).
function patchView(side, path, at) {
  const {patches, files} = series();
  const changed = changedLines();
  const known = {changed: byPlace(changed), removed: byPlace(removedLines()), stacks: stackLinks(), wanted: path && lineAt(side, path, at)};
  const wrong = side && !known.wanted && !Object.hasOwn(patches, side - 1);
  const byPatch = Map.groupBy(files, file => file.patch);
  const sectionName = file => `diff/${file.patch}/${file.name}`;
  if (known.wanted) openSections.set(sectionName(known.wanted.file), true);
  let linesLeft = 1500; // Files past this start folded, which keeps a long series quick.
  return [
    wrong && wrongLink(path ? `the diff does not show ${placeKey(path, at)}.` : `there is no patch "${side}".`),
    patches.length === 0 ? faint('No patch was given, so the run aims at the functions that differ between the kernels.') : legend(changed),
    patches.length > 1 && faint('Lines are numbered as they are after the last patch.'),
    patches.map((patch, index) => [
      el('h2', {id: side === String(index + 1) && 'target'}, patch.subject),
      data.result.blame.filter(blame => blame.of > 1 && blame.patch === index + 1 && findingById(blame.finding)).map(blame =>
        el('p', null, blame.skipped.length ? 'By this patch, the kernel has ' : 'This patch brings in ',
          link(route('finding', blame.finding), findingById(blame.finding).title))),
      byPatch.get(index + 1)?.map(file => {
        linesLeft -= sum(file.hunks, hunk => hunk.lines.length);
        return section(sectionName(file), el('code', null, file.name), linesLeft >= 0, () => fileDiff(file, known));
      }),
    ]),
    functionsTable(),
  ];
}

function programView(id) {
  const {programs} = data.result.patch_coverage;
  if (!Object.hasOwn(programs, id)) return wrongLink('the run has no such program. A shorter one may have taken its place.');
  const places = [
    ...changedLines().filter(line => line.program === id).map(line => link(route('patch', 'line', line.path, line.line), placeKey(line.path, line.line))),
    ...removedLines().filter(line => line.program === id).map(line => link(route('patch', 'removed', line.path, line.line), `${placeKey(line.path, line.line)} in base`)),
  ];
  return [
    el('h2', null, 'A program that reaches the patch'), el('pre', null, programs[id]),
    buttons({Copy: () => copy(programs[id]), Download: () => save(`${id}.prog`, programs[id])}),
    el('h3', null, 'Lines that it is the example for'), el('ul', null, places.map(place => el('li', null, place))),
  ];
}
