// A finding's files: reading, copying and saving them, with a server or without.

const filePath = (id, name) => `crashes/${encodeURIComponent(id)}/${encodeURIComponent(name)}`;
const fileLink = (finding, name, text) => link(route('file', finding.id, name), text || name);

// Gives {text, cut}, or rejects with a sentence for the reader.
async function fileContent(id, name) {
  const where = `The file is ${filePath(id, name)} in the workdir.`;
  if (!data.live) {
    if (!Object.hasOwn(data.files, `${id}/${name}`)) throw new Error(`This report does not hold it. ${where}`);
    return data.files[`${id}/${name}`];
  }
  try {
    return {text: await api(filePath(id, name)), cut: false};
  } catch (error) {
    throw new Error(`${error.message} ${where}`);
  }
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers keep that interface from pages that another host serves over plain HTTP.
    const area = el('textarea', {class: 'unseen'}, text);
    document.body.append(area);
    area.select();
    const copied = document.execCommand('copy');
    area.remove();
    if (!copied) throw new Error('The browser refused to copy. Select the text instead.');
  }
  return 'Copied.';
}

function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], {type: 'application/octet-stream'}));
  el('a', {href, download: name}).click();
  return '';
}

// A row of buttons, by their labels. What an action returns or throws is shown beside them.
function buttons(actions) {
  const outcome = el('span', {class: 'faint', role: 'status'});
  const act = action => async () => {
    try {
      outcome.textContent = await action();
    } catch (error) {
      outcome.textContent = error.message;
    }
  };
  return el('div', {class: 'buttons'}, Object.entries(actions).map(([label, action]) => el('button', {onclick: act(action)}, label)), outcome);
}

function fileActions(id, name) {
  return {
    [`Copy ${name}`]: async () => copy((await fileContent(id, name)).text),
    [`Download ${name}`]: async () => save(name, (await fileContent(id, name)).text),
  };
}

const command = text => el('div', {class: 'command'}, el('pre', null, text), buttons({Copy: () => copy(text)}));

// Fills itself in when the file has arrived.
function fileText(id, name) {
  const content = el('div');
  fileContent(id, name).then(
    ({text, cut}) => content.append(
      cut ? problem(`This is only the end of the file. All of it is in ${filePath(id, name)} in the workdir.`) : buttons(fileActions(id, name)),
      el('pre', null, text)),
    error => content.append(problem(error.message)));
  return content;
}

function fileView(id, name) {
  const finding = findingById(id);
  if (!finding) return wrongLink(NO_SUCH_FINDING);
  if (!finding.files.includes(name)) return wrongLink(`the finding has no file "${name ?? ''}".`);
  return [
    el('h2', null, name),
    el('p', null, 'From ', link(route('finding', id), finding.title), data.live && [' · ', link(filePath(id, name), 'raw')]),
    fileText(id, name),
  ];
}
