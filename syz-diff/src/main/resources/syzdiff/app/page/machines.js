// The VMs, the calls, the corpus and the configs.

// All that each kernel ran. The result's count for patched leaves out the machine check and the
// runs of reproducers, and a merged result lists the VMs of one shard only.
function programCounts() {
  const {stats} = data.result;
  const onVms = kernel => sum(data.details.vms.filter(vm => vm.kernel === kernel), vm => vm.programs);
  return {patched: Math.max(stats.programs, onVms('patched')), base: Math.max(stats.base_programs, onVms('base'))};
}

function vmsView() {
  const {provenance, finished} = data.result;
  const stateOf = vm => finished ? 'stopped' : lost ? 'unknown' : vm.state;
  return ['patched', 'base'].map(kernel => {
    const vms = data.details.vms.filter(vm => vm.kernel === kernel);
    return [
      el('h2', null, `${sentence(kernel)} kernel: ${count(programCounts()[kernel], 'program')}`), faint(provenance[kernel].version),
      vms.length === 0 ? faint(finished ? 'No VM ran programs.' : 'No VM runs programs yet.')
        : table('vms/' + kernel, ['VM', 'State', 'Programs', 'Snapshot restores'], vms,
          vm => row([vm.name, stateOf(vm), number(vm.programs), number(vm.restarts)])),
    ];
  });
}

// What the reader has asked of the list of calls, kept across tabs.
const callFilter = {words: '', onlyDisabled: false};

function callsView() {
  const {calls} = data.details;
  if (!calls.length) return faint('The calls are known once the patched kernel has booted.');
  const holder = el('div');
  const stateOf = call => call.disabled ? 'disabled: ' + call.disabled : 'enabled';
  const words = el('input', {type: 'search', placeholder: 'Filter by name or reason', 'aria-label': 'Filter', value: callFilter.words, oninput: show});
  const onlyDisabled = el('input', {type: 'checkbox', checked: callFilter.onlyDisabled, onchange: show});
  function show() {
    Object.assign(callFilter, {words: words.value, onlyDisabled: onlyDisabled.checked});
    const wanted = words.value.toLowerCase().split(/\s+/);
    const matching = calls.filter(call => (call.disabled || !onlyDisabled.checked)
      && wanted.every(word => `${call.name} ${stateOf(call)}`.toLowerCase().includes(word)));
    holder.replaceChildren(matching.length === 0 ? faint('No call matches.')
      : table('calls', ['Call', 'State'], matching, call => row([el('code', null, call.name), stateOf(call)])));
  }
  show();
  const enabled = calls.filter(call => !call.disabled).length;
  return [
    el('h2', null, `${number(enabled)} of ${number(calls.length)} calls are enabled`),
    el('div', {class: 'buttons'}, words, el('label', null, onlyDisabled, ' Only disabled calls')), holder,
  ];
}

function corpusView() {
  const href = data.live ? 'corpus.db' : data.corpus_db && 'data:application/octet-stream;base64,' + data.corpus_db;
  const holder = el('div');
  const show = programs => holder.replaceChildren(programs.length === 0 ? faint('No corpus has been saved.') : el('div', null,
    faint('The saved corpus can lag behind the run, and also holds what earlier runs kept. Below is a sample of it.'),
    href && el('p', null, el('a', {href, download: 'corpus.db'}, 'Download corpus.db')),
    programs.map(program => el('pre', null, program))));
  show(data.corpus);
  if (data.live) api('api/corpus').then(programs => show(data.corpus = programs), error => holder.prepend(problem(error.message)));
  return [el('h2', null, data.result.finished ? `This run kept ${count(data.result.stats.corpus, 'program')}` : 'Corpus'), holder];
}

function configsView() {
  const {provenance, options} = data.result;
  return [
    Object.entries(data.details.configs).map(([kernel, text]) =>
      [el('h2', null, `Config of ${kernel}`), faint(provenance[kernel].config), el('pre', null, text)]),
    el('h2', null, 'Options'), el('pre', null, JSON.stringify(options, null, 2)),
    el('h2', null, 'Provenance'), el('pre', null, JSON.stringify(provenance, null, 2)),
  ];
}
