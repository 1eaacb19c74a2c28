// Holds what the page's modules share: the link to the server, the player, and the open tab.

import { $ } from "./dom.js";
import { Link } from "./link.js";
import { Player } from "./player.js";

const stateListeners = [];
const frameListeners = [];

export const player = new Player($("picture"), () => frameListeners.forEach((show) => show()));
export const link = new Link(refresh);

/** What `data-when` may ask for. Each module adds the facts that it knows. */
export const facts = {};
export const ui = { tab: null };

export const onState = (show) => stateListeners.push(show);
export const onFrame = (show) => frameListeners.push(show);
export const choose = (choices) => link.choose(choices);

export function refresh() {
  if (!link.state) return;
  if (link.state.clip) player.load(link.state.clip);
  const { clip } = player;
  const { plate, style, away } = link.view;
  Object.assign(facts, {
    plate,
    away,
    pixel: style === "pixel",
    backdrop: !plate || (clip?.is_burn && away),
    burn: clip?.is_burn,
    title: clip?.is_title,
    moving: clip?.is_moving,
    props: clip?.has_props,
  });
  for (const show of [...stateListeners, ...frameListeners]) show();
}

/** The server renders from the playhead on, so a paused frame is the first to be renewed. */
export const sendPlayhead = () => choose({ playhead: player.isPinned ? player.index : null });

export function seek(index) {
  player.seek(index);
  sendPlayhead();
}

export function togglePlay() {
  if (player.isPlaying) player.seek(player.index);
  else player.play();
  sendPlayhead();
}

/** The choices that lead to another preset, or with none to the first. It opens at its best. */
export function switching(preset) {
  player.isPinned = false;
  return { preset: preset || null, playhead: null };
}
