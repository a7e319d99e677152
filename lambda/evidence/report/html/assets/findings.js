// Shows the findings of the view that address.js announces. What a cause says is true of the rows that remain.

const ROWS_AT_FIRST = 6;
const CLUSTERS_AT_FIRST = 12;
const MOST_UNFOLDED = 3;
const MOST_NAMES = 3;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const inWords = new Intl.ListFormat('en-GB');

const clusters = new Map(
  all('#coverage .cluster').map((entry) => {
    const { key, id, account, tags } = entry.dataset;
    return [key, { entry, id, account, tags: JSON.parse(tags) }];
  }),
);

const causes = all('.cause').map((element) => ({
  element,
  whereAtFirst: element.querySelector('.where').textContent,
  findings: all('tbody tr', element).map((row) => ({
    ...row.dataset,
    row,
    cluster: clusters.get(row.dataset.cluster),
    text: searchText(element, row),
  })),
}));

/** Without the folded evidence, where a match could not be seen. */
function searchText(cause, row) {
  const shown = [...row.cells].map((cell) => cell.querySelector('summary') ?? cell);
  const texts = [cause.querySelector('h3'), ...shown].map(({ textContent }) => textContent);
  return texts.join(' ').toLowerCase();
}

function isInScope({ id, account, tags = [] }, view) {
  return (
    (!view.cluster || id === view.cluster) &&
    (!view.account || account === view.account) &&
    (!view.tag || tags.includes(view.tag))
  );
}

function matches(finding, view) {
  const words = view.search.toLowerCase().split(/\s+/);
  return (
    isInScope(finding.cluster ?? { account: finding.account }, view) &&
    (!view.finding || finding.id === view.finding) &&
    (!view.severity || finding.severity === view.severity) &&
    (!view.status || finding.status.split(' ').includes(view.status)) &&
    (!view['add-on'] || finding.addOn === view['add-on']) &&
    words.every((word) => finding.text.includes(word))
  );
}

/** Shows the first few of a list, with a button for the rest. Print shows them all. */
function shorten(items, button, most, onChange) {
  const isShort = items.length > most && !button.dataset.used;
  items.forEach((item, index) => item.classList.toggle('beyond', isShort && index >= most));
  button.hidden = !isShort;
  button.textContent = `Show all ${items.length}`;
  button.onclick = () => {
    button.dataset.used = 'yes';
    shorten(items, button, most, onChange);
    items[most].querySelector('summary').focus();
  };
  onChange?.();
}

function named(values) {
  const names = [...new Set(values.filter(Boolean))];
  const rest = names.length > MOST_NAMES ? names.splice(MOST_NAMES - 1) : [];
  return inWords.format(rest.length > 0 ? [...names, `${rest.length} more`] : names);
}

function showHeading({ element, findings, whereAtFirst }, shown) {
  element.querySelector('.badge').replaceWith(shown[0].row.querySelector('.badge').cloneNode(true));
  for (const chip of all('.chip', element)) {
    const { state } = chip.dataset;
    const { length } = shown.filter(({ states }) => states.split(',').includes(state));
    chip.hidden = length === 0;
    chip.textContent = length < shown.length ? `${length} of ${shown.length} ${state}` : state;
  }
  element.querySelector('.where').textContent =
    shown.length < findings.length ? `${shown.length} of ${findings.length} findings` : whereAtFirst;
}

function showBody({ element }, shown) {
  const byId = new Map(shown.map((finding) => [finding.id, finding]));
  const shownFor = (part) => part.dataset.for.split(' ').flatMap((id) => byId.get(id) ?? []);
  for (const part of all('[data-for]', element)) part.hidden = shownFor(part).length === 0;
  for (const impacts of all('.impacts', element)) {
    for (const extra of all('p:not([hidden])', impacts).slice(impacts.dataset.most)) extra.hidden = true;
  }
  for (const line of all('.add-ons', element)) {
    const names = named(shown.map(({ release }) => release));
    line.hidden = !names;
    line.textContent = `Add-on: ${names}`;
  }
  const fixes = all('.fix:not([hidden])', element);
  for (const fix of fixes)
    fix.querySelector('h4 small').textContent = `in ${named(shownFor(fix).map(({ place }) => place))}`;
  const isBeyond = ({ row }) => row.classList.contains('beyond');
  const rows = shown.map(({ row }) => row);
  shorten(rows, element.querySelector('.more'), ROWS_AT_FIRST, () => {
    for (const fix of fixes) fix.classList.toggle('beyond', shownFor(fix).every(isBeyond));
  });
}

/** "No finding" must not read as "healthy", so the chosen clusters that were not fully checked come with it. */
function showCoverage(view) {
  const chosen = view.cluster || view.account || view.tag ? [...clusters.values()] : [];
  const entries = chosen
    .filter((cluster) => isInScope(cluster, view) && (view.cluster || cluster.entry.matches('.unaudited')))
    .map(({ entry }) => entry.cloneNode(true));
  for (const entry of entries) entry.classList.remove('beyond');
  document.getElementById('picked').replaceChildren(...entries);
}

function showView(view) {
  const visible = causes.flatMap((cause) => {
    for (const finding of cause.findings) finding.row.hidden = !matches(finding, view);
    const shown = cause.findings.filter(({ row }) => !row.hidden);
    cause.element.hidden = shown.length === 0;
    return shown.length > 0 ? { cause, shown } : [];
  });
  visible.sort((a, b) => a.shown[0].rank - b.shown[0].rank);
  const isFew = Object.values(view).some(Boolean) && visible.length <= MOST_UNFOLDED;
  visible.forEach(({ cause, shown }, index) => {
    showHeading(cause, shown);
    showBody(cause, shown);
    cause.element.open = isFew || view.search !== '' || (index === 0 && !cause.element.matches('.closed'));
    if (view.finding) for (const { row } of shown) row.querySelector('.seen').open = true;
    document.getElementById('causes').append(cause.element);
  });
  const count = visible.flatMap(({ shown }) => shown).length;
  const total = causes.flatMap(({ findings }) => findings).length;
  document.getElementById('shown').textContent = `${count} of ${total}`;
  document.getElementById('none').hidden = count > 0;
  showCoverage(view);
}

document.getElementById('filters').addEventListener('view', ({ detail }) => showView(detail));
shorten(all('#coverage .cluster'), document.querySelector('#coverage .more'), CLUSTERS_AT_FIRST);
