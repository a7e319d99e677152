// The map is one tab stop, not a thousand.

const squares = [...document.querySelectorAll('.map a')];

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
