// The run over time.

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
    axes: [axis, {...axis, size: 60}],
    series: [{label: 'seconds'}, ...Object.keys(series).map((label, index) =>
      ({label, width: 2, stroke: colour(index ? '--warn' : '--link'), points: {show: false}}))],
  }, [times, ...Object.values(series)], holder)));
  return holder;
}

function chartsView() {
  const {timeline} = data.details;
  if (timeline.length < 2) return faint('There are no samples yet.');
  const column = name => timeline.map(sample => sample[name]);
  const rate = name => timeline.map((sample, index) => {
    const earlier = timeline[Math.max(0, index - 3)];
    return index ? Math.round((sample[name] - earlier[name]) / (sample.seconds - earlier.seconds)) : 0;
  });
  const times = column('seconds');
  return [
    el('div', {class: 'charts'},
      chart('Patch coverage', times, {'changed lines reached': column('lines_reached')}),
      chart('Total coverage', times, {'coverage points': column('coverage')}),
      chart('Programs a second', times, {patched: rate('programs'), base: rate('base_programs')})),
    el('h2', null, 'What the programs were run for'),
    table('activities', ['Activity', 'Programs'], Object.entries(data.result.stats.activities), ([name, count]) => row([name, number(count)])),
  ];
}
