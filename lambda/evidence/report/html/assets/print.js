// Paper cannot be unfolded, so everything is, for as long as the printing takes.

window.addEventListener('beforeprint', () => {
  const folded = document.querySelectorAll('details:not([open])');
  for (const details of folded) details.open = true;
  window.addEventListener('afterprint', () => folded.forEach((details) => (details.open = false)), {
    once: true,
  });
});
