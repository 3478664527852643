// The run over time.

const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap(power => [power, 2 * power, 5 * power]);

let plots = [];

function closeCharts() {
  plots.forEach(plot => plot.destroy());
  plots = [];
}

function chart(title, times, series) {
  const colour = name => getComputedStyle(document.documentElement).getPropertyValue(name);
  const axis = {stroke: colour('--faint'), grid: {stroke: colour('--rule'), width: 1}, ticks: {show: false}};
  const holder = el('div', null, el('h3', null, title));
  // The holder has no width until it is in the document.
  queueMicrotask(() => plots.push(new uPlot({
    width: holder.clientWidth, height: 220,
    scales: {x: {time: false}, y: {range: (plot, low, high) => [0, Math.max(1, high * 1.05)]}},
    axes: [axis, {...axis, size: 60, incrs: WHOLE_STEPS}],
    series: [{label: 'seconds'}, ...Object.keys(series).map((label, index) =>
      ({label, width: 2, stroke: colour(index ? '--warn' : '--link'), points: {show: false}}))],
  }, [times, ...Object.values(series)], holder)));
  return holder;
}

function chartsView() {
  const {stats, patch_coverage: coverage} = data.result;
  if (data.details.timeline.length < 2) return faint('There are too few samples for a chart.');
  // Samples are spaced out, so the last one may be older than the counts in the header.
  const timeline = [...data.details.timeline.filter(sample => sample.seconds < stats.seconds), {...stats, lines_reached: coverage.reached}];
  const spent = sum(Object.values(stats.activities), programs => programs);
  const column = name => timeline.map(sample => sample[name]);
  const rate = name => timeline.map((sample, index) => {
    const earlier = timeline[Math.max(0, index - 3)];
    return index ? Math.round((sample[name] - earlier[name]) / (sample.seconds - earlier.seconds)) : 0;
  });
  const times = column('seconds');
  return [
    el('div', {class: 'charts'},
      chart('Patch coverage', times, {'changed lines reached': column('lines_reached')}),
      chart('Total coverage', times, {'KCOV PCs': column('coverage')}),
      chart('Programs a second', times, {fuzzer: rate('programs'), base: rate('base_programs')})),
    spent > 0 && [el('h2', null, "What the fuzzer's programs were for"), table('activities', ['Activity', 'Share'], Object.entries(stats.activities),
      ([name, programs]) => row([name.replaceAll('_', ' '), `${(100 * programs / spent).toFixed(1)}%`]))],
  ];
}
