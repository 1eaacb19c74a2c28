// The controls of the Tune tab that need more than a binding: colours, the seed and the emitters.

import { $, all, element, onPress, setList, setPressed, setText } from "./dom.js";
import { choose, link, onFrame, onState, player } from "./studio.js";

const MAX_SEED = 2n ** 63n - 1n;

// Colours

/** From the tint's darkest, where the flame is cool, to nearly white. */
function ramp(tint) {
  const channels = [1, 3, 5].map((at) => parseInt(tint.slice(at, at + 2), 16));
  const hex = (level) => Math.round(level).toString(16).padStart(2, "0");
  const mixed = (toward, share) => `#${channels.map((one) => hex(one + (toward - one) * share)).join("")}`;
  return `[${[mixed(0, 0.7), mixed(0, 0.3), tint, mixed(255, 0.35), mixed(255, 0.75)]}]`;
}

const SWATCHES = [
  ["Its own colour", "", "#ff8a2b"],
  ["Red", ramp("#ff2a1e"), "#ff2a1e"],
  ["Green", ramp("#35e63c"), "#35e63c"],
  ["Ice", ramp("#3fe0f0"), "#3fe0f0"],
  ["Gas", "gas", "#2c78ff"],
  ["Magic", "magic", "#c040ff"],
];
const picker = element("input", { type: "color", title: "Another colour", ariaLabel: "Another colour" });

for (const [title, value, tint] of SWATCHES) {
  const swatch = element("button", { title, value, ariaLabel: title });
  swatch.style.background = tint;
  $("colors").append(swatch);
}
$("colors").append(picker);
onPress($("colors"), (value) => choose({ "adjust.color": value || null }));
picker.oninput = () => choose({ "adjust.color": ramp(picker.value) });

onState(() => {
  const chosen = link.state.choices["adjust.color"] ?? "";
  setPressed($("colors"), chosen);
  picker.classList.toggle("pressed", !SWATCHES.some(([, value]) => value === chosen));
});

// The seed

let isTyping = false; // the box holds digits that have not been chosen yet

export function stepSeed(step) {
  const seed = BigInt(link.view.seed ?? 0) + step;
  if (seed >= 0n) choose({ seed: String(seed & MAX_SEED) });
}

function typeSeed() {
  const digits = $("seed").value.trim();
  const isSeed = /^\d*$/.test(digits) && BigInt(digits) <= MAX_SEED;
  $("seed").setCustomValidity(isSeed ? "" : `A seed is a whole number from 0 to ${MAX_SEED}.`);
  if (!$("seed").reportValidity()) return;
  isTyping = false;
  choose({ seed: digits || null });
}

function showSeed() {
  const seed = link.view.seed ?? "";
  if (isTyping || $("seed").value === seed) return;
  $("seed").value = seed;
  $("seed").setCustomValidity("");
}

onState(showSeed);
$("next-seed").onclick = () => stepSeed(1n);
$("seed").onchange = typeSeed;
$("seed").oninput = () => (isTyping = true);
$("seed").addEventListener("keydown", ({ key }) => key === "Enter" && typeSeed());
$("seed").onblur = () => {
  isTyping = false;
  showSeed();
};

// Emitters. A row stands for one emitter, or for all those of a placed effect.

const isWithin = (name, row) => name === row || name.startsWith(`${row}.`);
const members = (row) => player.clip.emitters.filter((name) => isWithin(name, row));
const hidden = () => link.view.hidden ?? [];
const isSeen = (row) => members(row).some((name) => !hidden().includes(name));
const isSolo = (row) =>
  hidden().length > 0 && player.clip.emitters.every((name) => hidden().includes(name) !== isWithin(name, row));

/** The emitters and placed effects of the outermost preset, which the digits stand for. */
export const outerRows = () => [...new Set(player.clip?.emitters.map((name) => name.split(".")[0]))];

export function toggleHidden(row) {
  const others = hidden().filter((name) => !isWithin(name, row));
  choose({ hidden: isSeen(row) ? [...others, ...members(row)] : others });
}

export function toggleSolo(row) {
  choose({ hidden: isSolo(row) ? [] : player.clip.emitters.filter((name) => !isWithin(name, row)) });
}

function emitterRow(name) {
  const row = $("emitter").content.firstElementChild.cloneNode(true);
  const [show, label, solo] = row.children;
  row.dataset.name = label.title = name;
  row.classList.toggle("inner", name.includes("."));
  label.textContent = name.replace(/^.*?\./, "");
  show.title = show.ariaLabel = `Hide ${name}`;
  solo.ariaLabel = `Solo ${name}`;
  show.onclick = () => toggleHidden(name);
  solo.onclick = () => toggleSolo(name);
  return row;
}

onState(() => {
  const { clip } = player;
  if (!clip) return;
  setText($("format"), `${Number((clip.count / clip.fps).toFixed(1))} s, ${Number(clip.fps.toFixed(2))} fps`);
  setList($("emitters"), outerRows().flatMap((row) => [...new Set([row, ...members(row)])]), emitterRow);
  for (const row of $("emitters").children) {
    const { name } = row.dataset;
    row.classList.toggle("unseen", !isSeen(name));
    row.querySelector(".show").ariaPressed = !isSeen(name);
    row.querySelector(".solo").ariaPressed = isSolo(name);
  }
});

function showCounts() {
  const counts = Object.entries(player.drawn?.particles ?? {});
  const total = (some) => some.reduce((sum, [, count]) => sum + count, 0).toLocaleString();
  for (const row of all("#layers[open] li")) {
    setText(row.querySelector(".count"), total(counts.filter(([name]) => isWithin(name, row.dataset.name))));
  }
  setText($("particles"), `${total(counts)} particles`);
}

onFrame(showCounts);
$("layers").ontoggle = showCounts;
