// The Title tab's text, and the side that it catches from.

import { $, onPress, setPressed } from "./dom.js";
import { listed } from "./gallery.js";
import { choose, link, onState } from "./studio.js";
import { suiting } from "./tabs.js";

const PAUSE = 250; // milliseconds without a key, after which the text is sent
const SWEEP_SECONDS = 1.4;

let timer = null;

/** As on a command line, \n starts a line. */
export const typedText = () => $("text").value.trim().replaceAll("\\", "\\\\").replaceAll("\n", "\\n");

$("text").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    await listed;
    timer = null;
    choose({ ...suiting("title"), text: typedText() || false });
  }, PAUSE);
};

const sweep = () => (link.view.sweep || "").split(":");

onPress($("sweep"), (side) => choose({ sweep: side ? `${side}:${sweep()[1] ?? SWEEP_SECONDS}` : false }));

onState(() => {
  setPressed($("sweep"), sweep()[0]);
  if (document.activeElement === $("text") || timer || link.refusal || link.opening) return;
  const isTyped = "text" in link.state.choices;
  const text = link.view.text || "";
  $("text").value = isTyped ? text.replace(/\\([n\\])/g, (_, c) => (c === "n" ? "\n" : c)) : text;
});
