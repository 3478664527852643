// The changed lines by their coverage: the counts, and the list of those that did not run.

const GAPS = ['not-reached', 'not-instrumented', 'not-built'];
const spaced = state => state.replace('-', ' ');

const changedLines = () => data.result.patch_coverage.files.flatMap(({path, lines}) => lines.map(line => ({path, ...line})));
const removedLines = () => data.result.evidence?.exercise.removed ?? [];

function linesRan() {
  const {reached, reachable} = data.result.patch_coverage;
  return reachable > 0 && `${number(reached)} of ${count(reachable, 'reachable changed line')} ran`;
}

function noteOf({note, option}) {
  return [option && !note?.includes(option) && 'needs ' + option, note].filter(Boolean).join('; ');
}

// Lines in a row that did not run for the same reason are listed together. Removed checks come first.
function gaps() {
  const groups = removedLines().filter(line => line.required && line.state !== 'reached').map(line =>
    ({side: 'removed', lines: [line], why: `A removed check that base was not seen to take${line.note ? ': ' + line.note : ''}`}));
  let open = null;
  for (const line of changedLines().filter(each => each.state !== 'not-code')) {
    const why = [sentence(spaced(line.state)), noteOf(line)].filter(Boolean).join(': ');
    if (!GAPS.includes(line.state)) open = null;
    else if (open?.why === why && open.lines[0].path === line.path) open.lines.push(line);
    else groups.push(open = {side: 'line', lines: [line], why});
  }
  return groups;
}

function gapRow({side, lines, why}) {
  const QUOTED = 3;
  const {path, line} = lines[0];
  const place = placeKey(path, line) + (lines.length > 1 ? `-${lines.at(-1).line}` : '');
  return row([
    [
      link(route('patch', side, path, line), side === 'removed' ? `${place} in base` : place),
      lines.slice(0, QUOTED).map(each => el('div', {class: 'code'}, each.text.trim())),
      lines.length > QUOTED && el('div', {class: 'faint'}, `and ${number(lines.length - QUOTED)} more`),
    ],
    why,
  ]);
}

function gapsSection() {
  const groups = gaps();
  if (!groups.length) return null;
  const {finished, findings} = data.result;
  const crashed = findings.some(finding => finding.frames.length && finding.patched.crashes);
  return [
    el('h2', null, finished ? 'What was not tested' : 'What has not been tested yet'),
    crashed && faint('Some of these may have run: a crash loses its coverage, and reproducers run on base without KCOV.'),
    table('gaps', ['Where', 'Why'], groups, gapRow, 10),
  ];
}
