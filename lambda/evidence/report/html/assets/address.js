// Keeps the view in the address's fragment. The address decides, and the fields follow it.

const form = document.getElementById('filters');
const fields = [...form.querySelectorAll('[name]')];

const viewInAddress = () => new URLSearchParams(location.hash.slice(1));

function setField(field, value) {
  // A link may be from another run. Showing everything would pass for an answer to it.
  if (field.options && ![...field.options].some((option) => option.value === value))
    field.add(new Option(`${value} (not in this report)`, value));
  if (field.value !== value) field.value = value;
}

function show() {
  const view = viewInAddress();
  for (const field of fields) setField(field, view.get(field.name) ?? '');
  const chosen = fields
    .filter(({ value }) => value)
    .map(({ name, value, selectedOptions }) => `${name}: ${selectedOptions?.[0].text ?? value}`);
  const caption = document.getElementById('view');
  caption.hidden = chosen.length === 0;
  caption.textContent = `Filtered by ${chosen.join('; ')}`;
  form.dispatchEvent(new CustomEvent('view', { detail: Object.fromEntries(new FormData(form)) }));
}

function go(fragment, method = 'pushState') {
  const address = new URL(location.href);
  address.hash = fragment;
  if (address.href !== location.href) history[method](null, '', address);
  show();
}

function scrollToFilteredFindings() {
  if (fields.some(({ value }) => value)) document.getElementById('findings').scrollIntoView();
}

form.addEventListener('input', ({ target }) => {
  const chosen = [...new FormData(form)].filter(([name, value]) => value && name !== 'finding');
  // A search is one step in the history, not one for each letter.
  const isTyping = target.name === 'search' && viewInAddress().has('search');
  go(new URLSearchParams(chosen).toString(), isTyping ? 'replaceState' : 'pushState');
});
form.addEventListener('submit', (event) => event.preventDefault());
document.getElementById('clear').addEventListener('click', () => go(''));

document.addEventListener('click', (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // A link to a section leaves the filters as they are.
  const section = document.getElementById(link.hash.slice(1));
  if (!section) go(link.hash);
  const destination = section ?? document.getElementById('findings');
  destination.tabIndex = -1;
  destination.focus({ preventScroll: true });
  destination.scrollIntoView();
});

window.addEventListener('hashchange', () => {
  show();
  scrollToFilteredFindings();
});
form.hidden = false;
show();
scrollToFilteredFindings();
