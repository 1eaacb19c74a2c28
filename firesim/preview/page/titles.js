// The Title tab's text, and the side that it catches from.

import { $, onPress, setPressed } from "./dom.js";
import { choose, link, onState } from "./studio.js";
import { suiting } from "./tabs.js";

const PAUSE = 250; // milliseconds without a key, after which the text is sent
const SWEEP_SECONDS = 1.4;

let timer = null;

$("text").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = null;
    // As on a command line, \n starts a line.
    const text = $("text").value.trim().replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
    choose({ ...suiting("title"), text: text || false });
  }, PAUSE);
};

const sweep = () => (link.view.sweep || "").split(":");

onPress($("sweep"), (side) => choose({ sweep: side ? `${side}:${sweep()[1] ?? SWEEP_SECONDS}` : false }));

onState(() => {
  setPressed($("sweep"), sweep()[0]);
  if (document.activeElement === $("text") || timer || link.refusal) return;
  const isTyped = "text" in link.state.choices;
  const text = link.view.text || "";
  $("text").value = isTyped ? text.replace(/\\([n\\])/g, (_, c) => (c === "n" ? "\n" : c)) : text;
});
