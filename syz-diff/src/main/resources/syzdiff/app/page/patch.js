// The patch as a diff, each changed line coloured by its coverage.

const STATES = ['reached', 'not_reached', 'not_instrumented', 'not_built', 'not_code'];
const stateOf = line => line.state.replace('-', '_');
const spaced = state => state.replace('_', ' ');

// Coverage is numbered as after the last patch, so an earlier patch's line is found by its text.
function coverageFinder(path) {
  const lines = data.result.patch_coverage.files.find(file => file.path === path)?.lines ?? [];
  const byNumber = new Map(lines.map(line => [line.line, line]));
  const byText = Map.groupBy(lines, line => line.text);
  return (at, {kind, text}) => {
    if (byNumber.get(at)?.text === text) return byNumber.get(at);
    if (kind !== 'ADDED') return undefined;
    const distance = line => Math.abs(line.line - at);
    return byText.get(text)?.reduce((best, line) => distance(line) < distance(best) ? line : best);
  };
}

// Removed lines are measured on base. One that an earlier patch of the series added has no coverage.
function removedFinder(path) {
  const lines = data.result.evidence?.exercise.removed.filter(line => line.path === path) ?? [];
  const byText = Map.groupBy(lines, line => line.text);
  return (at, {text}) => {
    const alike = byText.get(text) ?? [];
    const found = alike.length === 1 ? alike[0] : alike.find(line => line.line === at);
    return found && {...found, note: ['on base', found.required && 'its branch must be taken', found.note].filter(Boolean).join('; ')};
  };
}

function diffLine(at, line, coverage) {
  const state = coverage && stateOf(coverage);
  const label = coverage && (coverage.program ? link(route('program', coverage.program), 'reached') : spaced(state));
  const sign = {ADDED: '+', REMOVED: '-'}[line.kind] ?? ' ';
  const why = coverage && [coverage.option && 'needs ' + coverage.option, coverage.note].filter(Boolean).join('; ');
  return el('div', {class: state ?? (line.kind === 'REMOVED' ? 'removed' : '')},
    el('span', {class: 'state'}, label), el('span', {class: 'number'}, at), sign + line.text,
    why && el('span', {class: 'faint'}, `   (${why})`));
}

function fileDiff(path, {old_path: oldPath, hunks}) {
  const find = coverageFinder(path);
  const findRemoved = removedFinder(oldPath);
  return el('div', {class: 'diff code'}, hunks.map(hunk => {
    let at = hunk.new_start;
    let oldAt = hunk.old_start;
    return [
      el('div', {class: 'hunk'}, `@@ -${hunk.old_start} +${hunk.new_start} @@ ${hunk.heading}`),
      hunk.lines.map(line => {
        const onBase = line.kind === 'ADDED' ? oldAt : oldAt++;
        return line.kind === 'REMOVED' ? diffLine('', line, findRemoved(onBase, line)) : diffLine(at, line, find(at++, line));
      }),
    ];
  }));
}

function patchView() {
  const {patches} = data.details;
  const {functions} = data.result.patch_coverage;
  let linesLeft = 1500; // Files past this start folded, which keeps a long series quick.
  return [
    patches.length === 0 ? faint('No patch was given.')
      : el('p', {class: 'legend'}, STATES.map(state => el('span', {class: state}, spaced(state)))),
    patches.map((patch, index) => [
      el('h2', null, patch.subject),
      patch.files.map(file => {
        const path = file.new_path ?? file.old_path;
        linesLeft -= file.hunks.reduce((sum, hunk) => sum + hunk.lines.length, 0);
        return section(`diff/${index}/${path}`, el('code', null, path), linesLeft >= 0, () => fileDiff(path, file));
      }),
    ]),
    functions.length > 0 && [el('h2', null, 'Changed functions'), table('functions', ['Function', 'State'], functions,
      each => row([el('code', null, each.name), each.entered ? 'entered' : each.instrumented ? 'not entered' : 'not instrumented']))],
  ];
}

function programView(id) {
  const program = data.result.patch_coverage.programs[id];
  return [
    el('h2', null, 'A program that reaches this line'), el('p', null, link(route('patch'), 'Back to the patch')),
    typeof program === 'string' ? el('pre', null, program) : faint('A shorter program has taken its place.'),
  ];
}
