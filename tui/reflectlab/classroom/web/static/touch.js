// A tablet: a finger scrolls, a row of keys stands in for those that it lacks, and its own
// keyboard comes only when it is asked for.

const KEYS = {
  escape: "\x1b",
  tab: "\t",
  left: "\x1b[D",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  space: " ",
  enter: "\r",
};
const ROWS_A_NOTCH = 2;
const ctrl = document.getElementById("ctrl");

// The row's ctrl holds for one key.
export function withCtrl(keys) {
  if (ctrl.getAttribute("aria-pressed") !== "true" || !/^[a-z]$/i.test(keys)) return keys;
  ctrl.setAttribute("aria-pressed", "false");
  return String.fromCharCode(keys.charCodeAt(0) % 32);
}

export function addTouch(terminal, type) {
  const { textarea, element } = terminal;
  const row = document.getElementById("keys");
  const keyboard = document.getElementById("keyboard");

  function showKeyboard(shown) {
    keyboard.setAttribute("aria-pressed", shown);
    textarea.inputMode = shown ? "text" : "none";
    textarea.blur();
    textarea.focus();
  }

  if (matchMedia("(pointer: coarse)").matches) showKeyboard(false);
  // Otherwise each tap on the row would put the keyboard away.
  row.addEventListener("mousedown", (event) => event.preventDefault());
  row.addEventListener("click", ({ target }) => {
    const turnsOn = target.getAttribute("aria-pressed") !== "true";
    if (target.dataset.key) type(KEYS[target.dataset.key]);
    if (target === ctrl) ctrl.setAttribute("aria-pressed", turnsOn);
    if (target === keyboard || (target === ctrl && turnsOn)) showKeyboard(turnsOn);
  });

  let start, lastY;
  element.addEventListener("touchstart", ({ touches }) => {
    start = touches[0];
    lastY = start.clientY;
  });
  element.addEventListener("touchmove", (event) => {
    if (event.touches.length > 1) return;
    event.preventDefault();
    const box = element.querySelector(".xterm-screen").getBoundingClientRect();
    const column = Math.ceil(((start.clientX - box.left) / box.width) * terminal.cols);
    const line = Math.ceil(((start.clientY - box.top) / box.height) * terminal.rows);
    const notch = (ROWS_A_NOTCH * box.height) / terminal.rows;
    const notches = Math.trunc((event.touches[0].clientY - lastY) / notch);
    lastY += notches * notch;
    // As a mouse's wheel would say it.
    if (notches) type(`\x1b[<${notches > 0 ? 64 : 65};${column};${line}M`.repeat(Math.abs(notches)));
  });
}
