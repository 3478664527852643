// Where each line of each patch ends up. A patch numbers its lines as at its own time, whereas
// coverage and stacks are numbered as after the last patch, and removed lines as in base.

const placeKey = (path, line) => `${path}:${line}`;

// A change's hunks, each with its lines numbered on the sides that have them.
function numbered(change) {
  return change.hunks.map(hunk => {
    const next = {old: hunk.old_start, new: hunk.new_start};
    const start = {...next};
    const lines = hunk.lines.map(({kind, text}) =>
      ({kind, text, old: kind === 'ADDED' ? null : next.old++, new: kind === 'REMOVED' ? null : next.new++}));
    const by = {old: Map.groupBy(lines, line => line.old), new: Map.groupBy(lines, line => line.new)};
    return {heading: hunk.heading, start, end: next, lines, by};
  });
}

// The number that a line of one side of a file's diff has on the other; null if it has none there.
function across(file, line, from, to) {
  const hunk = file.hunks.findLast(each => each.start[from] <= line);
  if (!hunk) return line;
  return line < hunk.end[from] ? hunk.by[from].get(line)[0][to] : line - hunk.end[from] + hunk.end[to];
}

// The diffs, in the given order, that a file passes through as it is changed and renamed.
function historyOf(path, files, from, to) {
  return files.filter(file => {
    if (path === null || file.path[from] !== path || (file.copy && from === 'old')) return false;
    path = file.path[to];
    return true;
  });
}

// Gives the line's place at the end of the history, or else the patch in which it is lost.
function carry(path, line, history, from, to) {
  for (const file of history) {
    line = across(file, line, from, to);
    path = file.path[to];
    if (line === null || path === null) return {lostIn: file.patch};
  }
  return {path, line};
}

let tracked = null;

// `files` has every diff of every patch, and each of their lines gets `final` or `base`.
// `shownAt` gives, by final place, the one line of the diffs that stands for it.
function series() {
  const {patches} = data.details;
  if (tracked?.patches === patches) return tracked;
  const files = patches.flatMap((patch, index) => patch.files.map(change => ({
    patch: index + 1, name: change.new_path ?? change.old_path, path: {old: change.old_path, new: change.new_path},
    copy: change.copy, binary: change.binary, hunks: numbered(change),
  })));
  const shownAt = new Map();
  files.forEach((file, index) => {
    const later = historyOf(file.path.new, files.slice(index + 1), 'old', 'new');
    const earlier = historyOf(file.path.old, files.slice(0, index).reverse(), 'new', 'old');
    for (const hunk of file.hunks) {
      for (const line of hunk.lines) {
        Object.assign(line, {file, hunk});
        if (line.kind === 'REMOVED') {
          line.base = carry(file.path.old, line.old, earlier, 'new', 'old');
        } else {
          line.final = carry(file.path.new, line.new, later, 'old', 'new');
          const key = placeKey(line.final.path, line.final.line);
          if (!line.final.lostIn && !shownAt.has(key)) shownAt.set(key, line);
        }
      }
    }
  });
  tracked = {patches, files, shownAt, inPath: Map.groupBy(shownAt.values(), line => line.final.path)};
  return tracked;
}

// The line of the diffs that a frame leads to, and how the two are related; null if there is none.
// A frame is `touched` if the patch changed its line or any other of its function.
function changeAt(frame) {
  if (!frame.touched) return null;
  const {shownAt, inPath} = series();
  const own = shownAt.get(placeKey(frame.file, frame.line));
  if (own) return {line: own, exact: true, changed: own.kind === 'ADDED'};
  const names = text => text.split(/\W+/).includes(frame.function);
  const hunks = Map.groupBy(inPath.get(frame.file) ?? [], line => line.hunk);
  const inFunction = [...hunks].filter(([hunk]) => names(hunk.heading) || hunk.lines.some(line => /^\w/.test(line.text) && names(line.text)));
  const lines = (inFunction.length ? inFunction : [...hunks]).flatMap(([, each]) => each);
  const added = lines.filter(line => line.kind === 'ADDED');
  const distance = line => Math.abs(line.final.line - frame.line);
  const nearest = (added.length ? added : lines).reduce((best, line) => best && distance(best) <= distance(line) ? best : line, null);
  return nearest && {line: nearest, exact: false, changed: false};
}
