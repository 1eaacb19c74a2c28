// Starts the page's modules, and shows the picture with its status, messages and command.

import "./burning.js";
import "./keys.js";
import "./placing.js";
import "./saving.js";
import "./titles.js";
import { showAvailable } from "./controls.js";
import { $, all, element, noteRow, sentence, setCommand, setList, setText } from "./dom.js";
import { isOwn } from "./gallery.js";
import { redraw } from "./overlay.js";
import { facts, link, onFrame, onState, player, seek, sendPlayhead, togglePlay } from "./studio.js";

const COPY_WAIT = 3000; // milliseconds for which Copy waits for the picture to catch up

let run = null; // of the server whose state was last shown

const isCurrent = () => !link.isSending && player.drawn?.clip.id === link.state.wanted;

function status() {
  const { state, isConnected, opening } = link;
  if (!isConnected) return ["bad", "The preview has stopped"];
  if (opening) return ["busy", `Opening ${opening}`];
  if (state.mistake) return ["bad", state.clip ? "Showing the last good picture" : "Cannot render"];
  if (facts.saving) return ["busy", "Saving"];
  if (state.activity === "rendering" || link.isSending || !state.clip) return ["busy", "Rendering"];
  return ["good", "Up to date"];
}

function mistakeLine(line) {
  const quoted = line.match(/^ *(\d+ \| )(.*)/s);
  if (quoted) return element("pre", {}, element("span", {}, quoted[1]), quoted[2]);
  const placed = line.match(/^(.+?:\d+):( .*)/s);
  if (placed) return element("p", {}, element("b", {}, placed[1]), placed[2]);
  return element("p", {}, sentence(line.replace(/^override [\w.]+=("(\\.|[^"])*"|\S+): /, "")));
}

function showMessages() {
  const { mistake, clip } = link.state;
  const refusal = link.refusal || link.state.refusal;
  const starting = "Rendering. A first run compiles kernels, which can take a minute.";
  setText($("waiting"), mistake ? "The effect will appear once this is mended and saved." : starting);
  document.body.classList.toggle("stale", Boolean(mistake));
  $("mistake").hidden = !mistake;
  setList($("mistake"), mistake.split("\n"), mistakeLine);
  $("refusal").hidden = !refusal;
  setList($("refusal"), ["That could not be used, so it is undone.", ...refusal.split("\n")], mistakeLine);
  setList($("notes"), clip?.notes ?? [], noteRow);
}

onState(() => {
  const { state, isConnected } = link;
  const { clip } = player;
  if (isConnected && run !== state.run) {
    run = state.run;
    sendPlayhead();
  }
  const name = state.mistake || !clip ? state.preset : clip.preset;
  const [mood, words] = status();
  document.title = `${name} · firesim`;
  setText($("source"), isOwn(name) && !facts.burn ? name : sentence(name.replaceAll("-", " ")));
  setText($("description"), clip?.description ?? "");
  setText($("status").firstChild, words);
  $("status").dataset.mood = mood;
  showMessages();
  showAvailable();
  for (const part of all("nav, aside, #quality, header button")) part.inert = !isConnected;
  if (!clip) return;
  const stops = clip.ready.map((span) => {
    const [from, to] = span.map((index) => `${(100 * index) / clip.count}%`);
    return `#0000 0 ${from}, var(--muted) 0 ${to}`;
  });
  $("scrubber").max = clip.count - 1;
  $("scrubber").style.setProperty("--ready", `linear-gradient(90deg, ${stops}, #0000 0)`);
});

onFrame(() => {
  const { index, drawn, isPlaying } = player;
  document.body.classList.toggle("playing", isPlaying);
  $("play").ariaLabel = isPlaying ? "Pause" : "Play";
  $("picture").hidden = !drawn;
  $("waiting").hidden = Boolean(drawn);
  if (!drawn) return;
  const last = String(drawn.clip.count - 1);
  $("scrubber").value = index;
  setText($("time"), `${(drawn.index / drawn.clip.fps).toFixed(2)} s`);
  setText($("frame"), `${String(drawn.index).padStart(last.length, "\u2007")} / ${last}`);
  setText($("subject"), isPlaying ? "This clip" : "This frame");
  setCommand($("command"), isPlaying ? drawn.clip.command : drawn.command);
  $("copies").hidden = !drawn.command.includes(link.state.uploads.folder);
  fitPicture();
});

/** A picture fills the room. A small one grows by whole steps, which keep its pixels sharp. */
function fitPicture() {
  const { width, height, style } = $("picture");
  const { clientWidth, clientHeight } = $("stage");
  const margins = 2 * parseFloat(getComputedStyle($("stage")).paddingTop);
  const fit = Math.max(Math.min((clientWidth - margins) / width, (clientHeight - margins) / height), 0);
  const zoom = fit < 2 ? fit : Math.floor(fit);
  style.width = `${Math.round(width * zoom)}px`;
  style.height = `${Math.round(height * zoom)}px`;
  style.left = `${Math.round((clientWidth - width * zoom) / 2)}px`;
  style.top = `${Math.round((clientHeight - height * zoom) / 2)}px`;
  style.imageRendering = zoom >= 2 || (facts.pixel && zoom >= 1) ? "pixelated" : "auto";
  redraw();
}

/** Copies what the foot shows, once that has caught up with the choices. */
async function copy() {
  const deadline = performance.now() + COPY_WAIT;
  while (link.isConnected && !link.state.mistake && !isCurrent() && performance.now() < deadline) {
    await new Promise((done) => setTimeout(done, 30));
  }
  try {
    await navigator.clipboard.writeText($("command").textContent);
    setText($("copy"), "Copied");
    setTimeout(() => setText($("copy"), "Copy"), 1200);
  } catch {
    getSelection().selectAllChildren($("command"));
  }
}

$("copy").onclick = copy;
$("play").onclick = togglePlay;
$("back").onclick = () => seek(player.index - 1);
$("forward").onclick = () => seek(player.index + 1);
$("scrubber").onpointerdown = () => seek(player.index);
$("scrubber").oninput = () => seek($("scrubber").valueAsNumber);
new ResizeObserver(fitPicture).observe($("stage"));
