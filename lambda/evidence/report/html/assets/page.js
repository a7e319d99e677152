/* global document, window */
'use strict';

const ROWS_AT_FIRST = 6;
const CLUSTERS_AT_FIRST = 12;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filters = document.getElementById('filters');

/** Shows the first few of a list, with a button for the rest. Print shows them all. */
function shorten(items, button, most) {
  const isShort = items.length > most && !button.dataset.used;
  items.forEach((item, index) => item.classList.toggle('beyond', isShort && index >= most));
  button.hidden = !isShort;
  button.textContent = `Show all ${items.length}`;
  button.onclick = () => {
    button.dataset.used = 'yes';
    applyFilters();
    items[most].querySelector('summary').focus();
  };
}

const causes = all('.cause').map((element) => {
  const heading = element.querySelector('h3').textContent;
  const where = element.querySelector('.where');
  return {
    element,
    where,
    whereAtFirst: where.textContent,
    isOpenAtFirst: element.open,
    fixes: all('.fix', element),
    fixParts: all('[data-for]', element),
    rows: all('tbody tr', element).map((row) => ({
      row,
      text: `${heading} ${row.textContent}`.toLowerCase(),
    })),
  };
});

function applyFilters() {
  const { text, severity, cluster, status } = Object.fromEntries(new FormData(filters));
  const words = text.toLowerCase().split(/\s+/);
  const matches = ({ row: { dataset }, text: rowText }) =>
    (!severity || dataset.severity === severity) &&
    (!cluster || dataset.cluster === cluster) &&
    (!status || dataset.status.split(' ').includes(status)) &&
    words.every((word) => rowText.includes(word));

  let [shown, total] = [0, 0];
  for (const { element, where, whereAtFirst, rows, fixes, fixParts } of causes) {
    for (const each of rows) each.row.hidden = !matches(each);
    const matching = rows.map(({ row }) => row).filter((row) => !row.hidden);
    shorten(matching, element.querySelector('.more'), ROWS_AT_FIRST);
    const byId = new Map(matching.map((row) => [row.dataset.id, row]));
    const rowsFor = (part) => part.dataset.for.split(' ').flatMap((id) => byId.get(id) ?? []);
    for (const part of fixParts) part.hidden = rowsFor(part).length === 0;
    for (const fix of fixes) {
      fix.classList.toggle(
        'beyond',
        rowsFor(fix).every((row) => row.classList.contains('beyond')),
      );
    }
    element.hidden = matching.length === 0;
    where.textContent =
      matching.length < rows.length ? `${matching.length} of ${rows.length} findings` : whereAtFirst;
    shown += matching.length;
    total += rows.length;
  }
  document.getElementById('shown').textContent = `${shown} of ${total}`;
  document.getElementById('none').hidden = shown > 0;
  shorten(all('#coverage .cluster'), document.querySelector('#coverage .more'), CLUSTERS_AT_FIRST);

  // "No finding" must not read as "healthy", so the chosen cluster's coverage comes with it.
  const picked = cluster
    ? all(`#coverage [data-cluster="${cluster}"]`).map((entry) => entry.cloneNode(true))
    : [];
  for (const entry of picked) entry.classList.remove('beyond');
  document.getElementById('picked').replaceChildren(...picked);
}

function refilter() {
  applyFilters();
  const visible = causes.filter(({ element }) => !element.hidden);
  for (const { element, isOpenAtFirst } of visible) element.open = visible.length <= 3 || isOpenAtFirst;
}

async function copy(button) {
  const commands = button.closest('.fix').querySelector('pre');
  const shown = all('span:not([hidden])', commands).map((line) => line.textContent);
  try {
    // A newline at the end would run the last command as it is pasted.
    await navigator.clipboard.writeText(shown.join('').trimEnd());
    button.textContent = 'Copied';
  } catch {
    window.getSelection().selectAllChildren(commands);
    button.textContent = 'Selected: copy it now';
  }
  setTimeout(() => (button.textContent = 'Copy'), 2000);
}

/** The map is one tab stop, not a thousand. */
function roveWithArrows(squares) {
  squares.forEach((square, index) => {
    square.tabIndex = index === 0 ? 0 : -1;
    square.addEventListener('keydown', (event) => {
      const account = square.closest('.map > div');
      const target = {
        ArrowLeft: squares[index - 1],
        ArrowRight: squares[index + 1],
        ArrowUp: account.previousElementSibling?.querySelector('a'),
        ArrowDown: account.nextElementSibling?.querySelector('a'),
        Home: squares[0],
        End: squares.at(-1),
      }[event.key];
      if (!target) return;
      event.preventDefault();
      square.tabIndex = -1;
      target.tabIndex = 0;
      target.focus();
    });
  });
}

function unfoldForPrint() {
  const folded = all('details:not([open], .seen)');
  for (const details of folded) details.open = true;
  window.addEventListener('afterprint', () => folded.forEach((details) => (details.open = false)), {
    once: true,
  });
}

function clearFilters() {
  for (const field of all('input, select', filters)) field.value = '';
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener('input', refilter);
  filters.addEventListener('submit', (event) => event.preventDefault());
  filters.addEventListener('reset', () => {
    // The event comes before the browser clears the fields.
    clearFilters();
    refilter();
  });
  document.addEventListener('click', ({ target }) => {
    if (target.matches('.copy')) copy(target);
    const pick = target.closest('[data-pick]');
    if (!pick) return;
    clearFilters();
    filters.elements.cluster.value = pick.dataset.pick;
    refilter();
  });
  window.addEventListener('beforeprint', unfoldForPrint);
  roveWithArrows(all('.map a'));
  applyFilters();
}
