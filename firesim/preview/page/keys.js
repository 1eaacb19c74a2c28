// The page's keyboard shortcuts. A control that is not on offer has none.

import { isAvailable } from "./controls.js";
import { $, all } from "./dom.js";
import { pick } from "./files.js";
import { choose, link, player, seek, togglePlay } from "./studio.js";
import { outerRows, stepSeed, toggleHidden, toggleSolo } from "./tuning.js";

function cycle(choice, isBackward) {
  const buttons = all(`[data-choice="${choice}"] button`);
  const now = buttons.findIndex((button) => button.value === link.view[choice]);
  const next = buttons.at((now + (isBackward ? -1 : 1)) % buttons.length);
  if (isAvailable(next)) choose({ [choice]: next.value });
}

const KEYS = {
  " ": togglePlay,
  arrowleft: (shift) => seek(player.index - (shift ? 10 : 1)),
  arrowright: (shift) => seek(player.index + (shift ? 10 : 1)),
  home: () => seek(0),
  end: () => seek(-1),
  n: (shift) => stepSeed(shift ? -1n : 1n),
  b: (shift) => cycle("background", shift),
  q: (shift) => cycle("quality", shift),
  s: (shift) => cycle("style", shift),
  l: () => isAvailable($("loop")) && $("loop").click(),
  c: () => $("copy").click(),
  o: () => pick(),
  d: () => $("overlay").focus({ focusVisible: true }),
};

addEventListener("keydown", (event) => {
  const { key, code, target, shiftKey } = event;
  if (target.matches("input:not([type=range]), textarea, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  if (!link.state || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === " " && target.matches("button, summary")) return;
  if (/^(Arrow|Home|End)/.test(key) && target.matches(".slider input")) return;
  // Digits go by their place on the keyboard, since Shift changes what they type.
  const row = /^Digit[1-9]$/.test(code) && outerRows()[code.at(-1) - 1];
  const action = KEYS[key.toLowerCase()];
  if (row) (shiftKey ? toggleSolo : toggleHidden)(row);
  else if (action) action(shiftKey);
  else return;
  event.preventDefault();
});

// A button that kept the focus after a click would take the space bar for itself.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary, .slider input")?.blur());
