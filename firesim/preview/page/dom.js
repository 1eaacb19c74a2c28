// Small helpers for the page. All text goes in as text, never as markup.

export const $ = (id) => document.getElementById(id);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Leaves equal text alone, which keeps a selection and spares a screen reader. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Builds a list anew only when its items differ, which keeps the focus and the scrolling. */
export function setList(node, items, build) {
  const key = JSON.stringify(items);
  if (node.dataset.items !== key) node.replaceChildren(...items.map(build));
  node.dataset.items = key;
}

/** Lines break between a command's words, and not at their hyphens. */
export const setCommand = (node, command) =>
  setList(node, command.split(/( )/), (word) => (word === " " ? word : element("span", {}, word)));

/** Marks the button of a group that has this value. */
export function setPressed(group, value) {
  for (const button of all("button", group)) button.ariaPressed = button.value === value;
}

/** Calls `action` with the value of whichever button of a group is pressed. */
export function onPress(group, action) {
  group.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) action(button.value);
  });
}

/** Gives the first word a capital, unless that is the name of a file or a key. */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]*(\s|$))/, (letter) => letter.toUpperCase());
export const noteRow = (note) => element("li", {}, sentence(note));
