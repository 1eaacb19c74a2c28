// Binds each control that has a `data-choice` to that choice: sliders, switches and button groups.

import { all, element, onPress, setPressed, setText } from "./dom.js";
import { choose, facts, link, onState } from "./studio.js";

const sliders = all(".slider input");
const switches = all("[role=switch]");
const groups = all(".choices[data-choice]");

export const isAvailable = (control) => {
  const holder = control.closest("[data-when]");
  return !holder || (holds(holder) && isAvailable(holder.parentNode));
};

const holds = ({ dataset }) =>
  dataset.when.split(" ").every((fact) => (fact[0] === "!" ? !facts[fact.slice(1)] : facts[fact]));

export function showAvailable() {
  for (const node of all("[data-when]")) node.hidden = !holds(node);
}

function sliderValue({ valueAsNumber, dataset }) {
  if ("log" in dataset) return Number((10 ** valueAsNumber).toPrecision(2));
  return dataset.unit === "%" ? `${valueAsNumber}%` : valueAsNumber;
}

export function showSlider(input, value) {
  const { unit, unset } = input.dataset;
  const number = parseFloat(value);
  const isSet = !Number.isNaN(number);
  input.value = !isSet ? input.defaultValue : "log" in input.dataset ? Math.log10(number) : number;
  input.style.setProperty("--filled", (input.value - input.min) / (input.max - input.min));
  const spelt = unit ? `${Number(number.toFixed(unit === "%" ? 0 : number < 10 ? 2 : 1))}${unit}` : number.toFixed(2);
  input.ariaValueText = isSet ? spelt : (unset ?? "");
  setText(input.nextElementSibling, input.ariaValueText);
}

for (const input of sliders) {
  const { choice } = input.dataset;
  input.ariaLabel = input.parentNode.textContent.trim();
  input.after(element("output"));
  if (!choice) continue;
  input.oninput = () => choose({ [choice]: sliderValue(input) });
  input.parentNode.ondblclick = () => choose({ [choice]: null });
}
for (const control of switches) {
  const { choice } = control.dataset;
  control.onclick = () => choose({ [choice]: link.view[choice] ? false : control.value || true });
}
for (const group of groups) onPress(group, (value) => choose({ [group.dataset.choice]: value }));
for (const button of all("[data-resets]")) {
  const names = button.dataset.resets.split(" ");
  button.onclick = () => choose(Object.fromEntries(names.map((name) => [name, null])));
  onState(() => (button.hidden = !names.some((name) => name in link.state.choices)));
}

onState(() => {
  const { view } = link;
  for (const input of sliders) if (input.dataset.choice) showSlider(input, view[input.dataset.choice]);
  for (const control of switches) control.ariaChecked = Boolean(view[control.dataset.choice]);
  for (const group of groups) setPressed(group, view[group.dataset.choice]);
});
