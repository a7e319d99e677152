/** A button copies the command beside it, or else those lines of its fix that the filters leave. */
async function copy(button) {
  const inline = button.closest('.command')?.querySelector('code');
  const source = inline ?? button.closest('.fix').querySelector('pre');
  const lines = [...source.childNodes].filter(({ hidden }) => !hidden).map((line) => line.textContent);
  try {
    // A newline at the end would run the last command as it is pasted.
    await navigator.clipboard.writeText(lines.join('').trimEnd());
    button.textContent = 'Copied';
  } catch {
    window.getSelection().selectAllChildren(source);
    button.textContent = 'Selected: copy it now';
  }
  setTimeout(() => (button.textContent = 'Copy'), 2000);
}

for (const button of document.querySelectorAll('.copy')) {
  button.hidden = false;
  button.addEventListener('click', () => copy(button));
}
