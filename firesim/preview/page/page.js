// Shows the server's state, and sends it what is chosen. All text goes in as text, never as markup.

import { Link } from "./link.js";
import { placeByDragging } from "./placing.js";
import { Player } from "./player.js";

const MARGIN = 16; // CSS pixels around the picture
const MAX_SEED = 2n ** 63n - 1n;

const $ = (id) => document.getElementById(id);
const player = new Player($("picture"), showFrame);
const link = new Link(showState);
let isTyping = false; // the Seed box holds digits that have not been chosen yet
let run = null; // of the server whose state was last shown

// Choices

const choose = (choices) => link.choose(choices);
const view = () => link.view;
const isSeen = (name) => (view().solo ? view().solo === name : !view().hidden.includes(name));
const all = (selector) => [...document.querySelectorAll(selector)];
const buttonsOf = (choice) => all(`[data-choice="${choice}"] button`);

function cycle(choice, step) {
  const values = buttonsOf(choice).map((button) => button.value);
  choose({ [choice]: values.at((values.indexOf(view()[choice]) + step) % values.length) });
}

function stepSeed(step) {
  const seed = BigInt(view().seed ?? 0) + step;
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

function toggleHidden(name) {
  const hidden = player.clip.emitters.filter((one) => isSeen(one) === (one === name));
  choose({ hidden, solo: null });
}

const toggleSolo = (name) => choose({ solo: view().solo === name ? null : name });
const adjusted = () => Object.keys(link.state.choices).filter((name) => name.startsWith("adjust."));
const reset = () => choose(Object.fromEntries(adjusted().map((name) => [name, null])));
const toggle = (name) => choose({ [name]: !view()[name] });

/** The server renders from the playhead on, so a paused frame is the first to be renewed. */
const sendPlayhead = () => choose({ playhead: player.isPlaying ? 0 : player.index });

function seek(index) {
  player.seek(index);
  sendPlayhead();
}

function togglePlay() {
  if (player.isPlaying) player.seek(player.index);
  else player.play();
  sendPlayhead();
}

/** The command for the choices as they stand, though their picture may be yet to come. */
async function copy() {
  await link.settled;
  if (!player.drawn) return;
  const { call } = player.drawn.clip;
  const command = (link.state.call ?? call) + $("command").textContent.slice(call.length);
  try {
    await navigator.clipboard.writeText(command);
    setText($("copy"), "Copied");
    setTimeout(() => setText($("copy"), "Copy"), 1200);
  } catch {
    getSelection().selectAllChildren($("command"));
  }
}

// Showing

/** Leaves equal text alone, which keeps a selection and spares a screen reader. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

/** Builds a list anew only when its items differ, which keeps the focus and the scrolling. */
function setList(node, items, build) {
  const key = JSON.stringify(items);
  if (node.dataset.items !== key) node.replaceChildren(...items.map(build));
  node.dataset.items = key;
}

function status() {
  const { state, isConnected } = link;
  if (!isConnected) return ["bad", "The preview has stopped"];
  if (state.mistake) return ["bad", state.clip ? "Showing the last good save" : "Cannot render"];
  if (state.activity === "rendering" || !state.clip) return ["busy", "Rendering"];
  return ["good", "Up to date"];
}

function showState() {
  const { state, isConnected } = link;
  const { source, clip, mistake } = state;
  if (clip) player.load(clip);
  if (isConnected && run !== state.run) {
    run = state.run;
    sendPlayhead();
  }
  const [mood, words] = status();
  document.title = `${source} · firesim`;
  document.body.classList.toggle("stale", Boolean(mistake));
  setText($("source"), source);
  setText($("status"), words);
  $("status").dataset.mood = mood;
  const starting = "Rendering. A first run compiles kernels, which can take a minute.";
  setText($("waiting"), mistake ? "The effect will appear once this is mended and saved." : starting);
  $("mistake").hidden = !mistake;
  setList($("mistake"), mistake.split("\n"), mistakeLine);
  const refusal = link.refusal || state.refusal;
  const lines = ["That choice does not go with this preset, so it is undone.", ...refusal.split("\n")];
  $("refusal").hidden = !refusal;
  setList($("refusal"), lines, mistakeLine);
  for (const group of all("[data-sliders]")) {
    const sliders = state.sliders.filter(({ name }) => name.startsWith(group.dataset.sliders));
    setList(group, sliders, sliderRow);
  }
  setList($("colors"), state.colors, colorButton);
  if (player.clip) showClip(player.clip);
  showChoices();
  for (const control of all("aside :is(button, input)")) control.disabled = !isConnected;
  $("reset").hidden = !adjusted().length;
  showFrame();
}

function mistakeLine(line) {
  const quoted = line.match(/^ *(\d+ \| )(.*)/s);
  if (quoted) return element("pre", element("span", quoted[1]), quoted[2]);
  const placed = line.match(/^(.+?:\d+):( .*)/s);
  return placed ? element("p", element("b", placed[1]), placed[2]) : element("p", line);
}

function showChoices() {
  const { seed } = view();
  if (seed !== null && $("seed").defaultValue !== seed) $("seed").defaultValue = seed;
  if (!isTyping && $("seed").value !== $("seed").defaultValue) {
    $("seed").value = $("seed").defaultValue;
    $("seed").setCustomValidity("");
  }
  for (const control of all("[role=switch]")) control.ariaChecked = view()[control.id];
  for (const button of all("[data-choice] button")) {
    button.setAttribute("aria-pressed", button.value === view()[button.parentNode.dataset.choice]);
  }
  for (const input of all(".slider input")) {
    const value = view()[input.name];
    input.value = value ?? 0;
    setText(input.nextSibling, value === null ? "keyed" : spelt(value, input.step));
  }
}

const spelt = (value, step) => (step < 1 ? value.toFixed(2) : `${Math.round(value)}%`);

function sliderRow({ name, label, title, ...range }) {
  const row = $("slider").content.firstElementChild.cloneNode(true);
  const [caption, input] = row.children;
  row.title = title;
  caption.textContent = label;
  Object.assign(input, { name, ariaLabel: name.replace(".", " "), ...range });
  input.oninput = () => choose({ [name]: input.valueAsNumber });
  row.ondblclick = () => choose({ [name]: null });
  return row;
}

const colorButton = (name) => Object.assign(element("button", name), { value: name });

function showClip(clip) {
  setText($("description"), clip.description);
  setText($("format"), `${clip.width} × ${clip.height}, ${Number(clip.fps.toFixed(2))} fps`);
  $("plate").hidden = !clip.place;
  $("background").hidden = Boolean(clip.place);
  $("props").hidden = !clip.has_props;
  $("picture").classList.toggle("plate", Boolean(clip.place));
  setList($("notes"), clip.notes, (note) => element("li", note));
  setList($("emitters"), clip.emitters, emitterRow);
  for (const row of $("emitters").children) {
    const { name } = row.dataset;
    row.classList.toggle("unseen", !isSeen(name));
    row.querySelector(".show").setAttribute("aria-pressed", !isSeen(name));
    row.querySelector(".solo").setAttribute("aria-pressed", view().solo === name);
  }
  const stops = clip.ready.map((span) => {
    const [from, to] = span.map((index) => `${(100 * index) / clip.count}%`);
    return `#0000 0 ${from}, var(--muted) 0 ${to}`;
  });
  $("scrubber").max = clip.count - 1;
  $("scrubber").style.setProperty("--ready", `linear-gradient(90deg, ${stops}, #0000 0)`);
}

function emitterRow(name) {
  const row = $("emitter").content.firstElementChild.cloneNode(true);
  const [show, label, solo] = row.children;
  row.dataset.name = label.textContent = label.title = name;
  show.title = show.ariaLabel = `Hide ${name}`;
  solo.ariaLabel = `Solo ${name}`;
  show.onclick = () => toggleHidden(name);
  solo.onclick = () => toggleSolo(name);
  return row;
}

function showFrame() {
  const { clip, index, drawn, isPlaying } = player;
  document.body.classList.toggle("playing", isPlaying);
  $("play").ariaLabel = isPlaying ? "Pause" : "Play";
  $("picture").hidden = !drawn;
  $("waiting").hidden = Boolean(drawn);
  if (!drawn) return;
  const last = String(clip.count - 1);
  $("scrubber").value = index;
  setText($("time"), `${(drawn.index / drawn.clip.fps).toFixed(2)} s`);
  setText($("frame"), `${String(drawn.index).padStart(last.length, "\u2007")} / ${last}`);
  setText($("subject"), isPlaying ? "This clip" : "This frame");
  setText($("command"), isPlaying ? drawn.clip.command : drawn.command);
  const counts = new Map(Object.entries(drawn.particles));
  for (const row of $("emitters").children) {
    setText(row.querySelector(".count"), counts.get(row.dataset.name)?.toLocaleString() ?? "");
  }
  setText($("particles"), [...counts.values()].reduce((a, b) => a + b, 0).toLocaleString());
  fitPicture();
}

/** A picture shrinks to fit, and grows only by whole steps, which keep it sharp. */
function fitPicture() {
  const { width, height, style } = $("picture");
  const { clientWidth, clientHeight } = $("stage");
  const fit = Math.min((clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
  const zoom = fit < 1 ? Math.max(fit, 0) : Math.floor(fit);
  style.width = `${width * zoom}px`;
  style.height = `${height * zoom}px`;
  style.left = `${Math.round((clientWidth - width * zoom) / 2)}px`;
  style.top = `${Math.round((clientHeight - height * zoom) / 2)}px`;
  style.imageRendering = zoom > 1 ? "pixelated" : "auto";
  setText($("zoom"), player.drawn && zoom !== 1 ? `${Math.round(100 * zoom)}%` : "");
}

// Input

const KEYS = {
  " ": togglePlay,
  arrowleft: (shift) => seek(player.index - (shift ? 10 : 1)),
  arrowright: (shift) => seek(player.index + (shift ? 10 : 1)),
  home: () => seek(0),
  end: () => seek(-1),
  n: (shift) => stepSeed(shift ? -1n : 1n),
  b: (shift) => cycle("background", shift ? -1 : 1),
  q: (shift) => cycle("quality", shift ? -1 : 1),
  s: (shift) => cycle("style", shift ? -1 : 1),
  l: () => toggle("loop"),
  c: copy,
};

function onKey(event) {
  const { key, code, target, shiftKey } = event;
  if (target === $("seed")) {
    if (key === "Escape") target.value = target.defaultValue;
    if (key === "Enter") typeSeed();
    if (key === "Escape" || (key === "Enter" && target.validity.valid)) target.blur();
    return;
  }
  if (!link.state || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === " " && target.matches("button, summary")) return;
  if (/^(Arrow|Home|End)/.test(key) && target.matches(".slider input")) return;
  // Digits go by their place on the keyboard, since Shift changes what they type.
  const emitter = /^Digit[1-9]$/.test(code) && player.clip?.emitters[code.at(-1) - 1];
  const action = KEYS[key.toLowerCase()];
  if (emitter) (shiftKey ? toggleSolo : toggleHidden)(emitter);
  else if (action) action(shiftKey);
  else return;
  event.preventDefault();
}

addEventListener("keydown", onKey);
// A button that kept the focus after a click would take the space bar for itself.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary, .slider input")?.blur());
$("play").onclick = togglePlay;
placeByDragging($("picture"), $("marker"), {
  drawn: () => player.drawn,
  place: (place) => choose({ "plate.place": place }),
  click: togglePlay,
});
$("back").onclick = () => seek(player.index - 1);
$("forward").onclick = () => seek(player.index + 1);
$("scrubber").onpointerdown = () => seek(player.index);
$("scrubber").oninput = () => seek($("scrubber").valueAsNumber);
$("seed").onchange = typeSeed;
$("seed").oninput = () => (isTyping = true);
$("seed").onblur = () => {
  isTyping = false;
  showChoices();
};
$("reset").onclick = reset;
$("next-seed").onclick = () => stepSeed(1n);
for (const control of all("[role=switch]")) control.onclick = () => toggle(control.id);
$("copy").onclick = copy;
for (const group of all("[data-choice]")) {
  group.onclick = ({ target }) => target.value && choose({ [group.dataset.choice]: target.value });
}
new ResizeObserver(fitPicture).observe($("stage"));
