// Opens files that are picked, dropped or pasted.

import { anyFuel } from "./burning.js";
import { $, all, element, setText } from "./dom.js";
import { choose, facts, link, onState, player, ui } from "./studio.js";
import { showTab, suiting } from "./tabs.js";
import { typedText } from "./titles.js";

const FONTS = /\.(ttf|otf|ttc)$/i;
// What was drawn on one picture means nothing on the next.
const UNDRAWN = { region: [], horizon: false, ignite: null, metres: null, place: null, track: false, holdout: false };
// For each purpose: the file's role on the server, and the tab that goes on from there.
const PURPOSES = {
  place: ["plate", "place"],
  burn: ["plate", "burn"],
  behind: ["plate", "title"],
  logo: ["logo", "title"],
  font: ["font", "title"],
  into: ["into", "burn"],
  holdout: ["holdout", "place"],
};

async function open(purpose, file) {
  if (!file || !link.isConnected) return;
  const [role, tab] = PURPOSES[FONTS.test(file.name) ? "font" : purpose];
  const choices = { ...suiting(tab), ...(tab === "burn" && anyFuel()) };
  if (role === "font") choices.text = typedText() || "Fire"; // a font is tried only on some text
  if (role === "plate") {
    player.isPinned = false;
    Object.assign(choices, UNDRAWN, { playhead: null, duration: null });
  }
  if (await link.open(role, file, choices)) showTab(tab);
}

const likelyPurpose = () => (ui.tab === "title" ? "logo" : ui.tab === "burn" || facts.burn ? "burn" : "place");

export function pick(purpose = likelyPurpose()) {
  const picker = $("picker");
  picker.value = "";
  picker.onchange = () => open(purpose, picker.files[0]);
  picker.click();
}

$("open").onclick = () => pick();
for (const button of all("button[data-opens]")) button.onclick = () => pick(button.dataset.opens);
addEventListener("paste", (event) => open(likelyPurpose(), event.clipboardData.files[0]));

for (const row of all(".file")) {
  const { file: role, opens = role, noun: what = row.textContent.toLowerCase() } = row.dataset;
  const name = element("button", { onclick: () => pick(opens) });
  const remove = element("button", { className: "icon", ariaLabel: `Remove the ${what}`, title: "Remove" }, "×");
  remove.onclick = () => choose({ [role]: false, ...(role === "plate" && suiting("place")) });
  row.append(name, remove);
  onState(() => {
    const file = link.view[role];
    setText(name, file || "Choose…");
    name.ariaLabel = file ? `Replace the ${what}, ${file}` : `Choose the ${what}`;
    remove.hidden = !file;
  });
}

onState(() => all(".most").forEach((note) => setText(note, `Up to ${link.state.uploads.most_bytes / 1e9} GB`)));

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("drops").hidden = false;
  for (const zone of $("drops").children) zone.classList.toggle("over", zone.contains(event.target));
});
addEventListener("dragleave", (event) => event.relatedTarget || ($("drops").hidden = true));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("drops").hidden = true;
  open(event.target.closest("[data-drop]")?.dataset.drop ?? likelyPurpose(), event.dataTransfer.files[0]);
});
