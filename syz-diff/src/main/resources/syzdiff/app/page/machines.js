// The VMs, the calls, the corpus and the configs.

function vmsView() {
  const {provenance} = data.result;
  return ['patched', 'base'].map(kernel => [
    el('h2', null, kernel === 'base' ? 'Base kernel' : 'Patched kernel'), faint(provenance[kernel].version),
    table('vms/' + kernel, ['VM', 'State', 'Programs', 'Restores'], data.details.vms.filter(vm => vm.kernel === kernel),
      vm => row([vm.name, vm.state, number(vm.programs), vm.restarts])),
  ]);
}

function callsView() {
  const {calls} = data.details;
  const filter = el('input', {type: 'search', placeholder: 'Filter by name or reason', 'aria-label': 'Filter'});
  const holder = el('div');
  filter.oninput = () => holder.replaceChildren(table('calls', ['Call', 'State'],
    calls.filter(call => `${call.name} ${call.disabled ?? 'enabled'}`.includes(filter.value)),
    call => row([el('code', null, call.name), call.disabled ? 'disabled: ' + call.disabled : 'enabled'])));
  filter.oninput();
  const enabled = calls.filter(call => !call.disabled).length;
  return [el('h2', null, `${number(enabled)} of ${number(calls.length)} calls are enabled`), filter, holder];
}

function corpusView() {
  const href = data.live ? 'corpus.db' : data.corpus_db && 'data:application/octet-stream;base64,' + data.corpus_db;
  const holder = el('div');
  const show = programs => holder.replaceChildren(
    programs.length && href ? el('p', null, el('a', {href, download: 'corpus.db'}, 'Download corpus.db')) : '',
    faint(programs.length ? `${number(programs.length)} of the saved programs:` : 'No corpus has been saved.'),
    ...programs.map(program => el('pre', null, program)));
  show(data.corpus);
  if (data.live) api('api/corpus').then(show, () => {});
  return [el('h2', null, `${number(data.result.stats.corpus)} programs in this run's corpus`), holder];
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
