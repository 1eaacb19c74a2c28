// Opens the side panel's tabs. Place, Title and Burn also switch to a preset that suits them.

import { $, all } from "./dom.js";
import { listed, presets } from "./gallery.js";
import { choose, facts, link, onState, player, refresh, switching, ui } from "./studio.js";

const latest = {}; // the preset that was last shown of each kind

/** The choices that lead to a preset for this tab, or none if the present one will do. */
export function suiting(tab) {
  if (tab === "burn" && !facts.burn) return switching(latest.burn ?? "any fuel");
  if (tab === "title" && !facts.title) return switching(latest.title ?? presets.findLast((one) => one.is_title)?.name);
  if (tab === "place" && facts.burn) return switching(latest.effect ?? link.state.default);
  return {};
}

export function showTab(tab) {
  ui.tab = tab;
  document.querySelector("aside").scrollTop = 0;
  refresh();
}

for (const button of all("[data-tab]")) {
  const { tab } = button.dataset;
  button.onclick = async () => {
    showTab(tab);
    if (tab === "title" && !matchMedia("(pointer: coarse)").matches) $("text").focus();
    if (tab === "title") await listed;
    if (ui.tab === tab && (tab !== "burn" || facts.plate)) choose(suiting(tab));
  };
}

function firstTab() {
  if (facts.burn) return "burn";
  if (facts.plate) return "place";
  if (link.view.text || link.view.logo) return "title";
  return link.state.source === link.state.default ? "effects" : "tune";
}

onState(() => {
  const { clip, wanted, preset, source, mistake } = link.state;
  if (clip && clip.id === wanted) {
    latest[facts.burn ? "burn" : "effect"] = preset === source ? false : preset;
    if (facts.title) latest.title = latest.effect;
  }
  if (player.clip || mistake) ui.tab ??= firstTab();
  for (const button of all("[data-tab]")) button.ariaPressed = button.dataset.tab === ui.tab;
  for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== ui.tab;
});
