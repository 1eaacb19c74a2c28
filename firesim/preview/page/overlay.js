// Lays a drawing surface over the picture, and hands its pointer and keys to the active tool.
//
// A tool has `shapes()`, `press(point)`, `drag(point, from)`, `release(point)`, `click(point)`,
// `arrow(step)` and `keys`, whose actions return false to leave a key to the page. Points are in
// per cent of the picture.

import { $ } from "./dom.js";
import { clamped } from "./points.js";
import { onFrame, player, togglePlay } from "./studio.js";

const SLOP = 4; // CSS pixels that a press may move, and still be a click
const REACH = 12; // CSS pixels within which a handle is grabbed
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const surface = $("overlay");
const finders = [];
let press = null;
let drawn = "";

/** `find` gives a tool whenever that should be the active one. */
export const offerTool = (find) => finders.push(find);
const tool = () => player.drawn && finders.map((find) => find()).find(Boolean);

function onSurface([x, y]) {
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = $("picture");
  return [offsetLeft + (x * offsetWidth) / 100, offsetTop + (y * offsetHeight) / 100];
}

function pointOf({ clientX, clientY }) {
  const box = $("picture").getBoundingClientRect();
  return clamped([(100 * (clientX - box.left)) / box.width, (100 * (clientY - box.top)) / box.height]);
}

export function isNear(one, other, reach = REACH) {
  const [[x0, y0], [x1, y1]] = [one, other].map(onSurface);
  return Math.hypot(x1 - x0, y1 - y0) <= reach;
}

const shape = (tag, kind, attributes) => ({ tag, attributes: { class: kind, ...attributes } });
export const line = (kind, points) => shape("polyline", kind, { points: points.map(onSurface).join(" ") });
export const area = (kind, points) => ({ ...line(kind, points), tag: "polygon" });

export function dot(kind, point, rx = 4, ry = rx) {
  const [cx, cy] = onSurface(point);
  return shape("ellipse", kind, { cx, cy, rx, ry });
}

export function redraw() {
  const shapes = tool()?.shapes() ?? [];
  surface.toggleAttribute("hidden", !tool());
  if (drawn === (drawn = JSON.stringify(shapes))) return;
  surface.replaceChildren(
    ...shapes.map(({ tag, attributes }) => {
      const node = document.createElementNS(surface.namespaceURI, tag);
      for (const name in attributes) node.setAttribute(name, attributes[name]);
      return node;
    }),
  );
}

surface.onpointerdown = (event) => {
  if (event.button !== 0) return;
  press = { from: pointOf(event), tool: tool(), isDrag: false };
  surface.setPointerCapture(event.pointerId);
  press.tool.press(press.from);
};

surface.onpointermove = (event) => {
  const point = pointOf(event);
  if (press) press.isDrag ||= !isNear(point, press.from, SLOP);
  if (press?.isDrag) press.tool.drag(point, press.from);
  else tool()?.hover?.(point);
  redraw();
};

surface.onpointerup = (event) => {
  press?.tool[press.isDrag ? "release" : "click"](pointOf(event));
  press = null;
  redraw();
};

surface.onpointercancel = () => (press = null);

surface.onkeydown = (event) => {
  const { key, shiftKey } = event;
  const { arrow, keys } = tool();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key in ARROWS) {
    arrow(ARROWS[key].map((axis) => axis * (shiftKey ? 5 : 1)));
  } else if (!(key in keys) || keys[key]() === false) {
    if (key === "Escape") surface.blur();
    return;
  }
  event.preventDefault();
  event.stopPropagation();
  redraw();
};

surface.onfocus = surface.onblur = redraw;
$("picture").onclick = togglePlay;
onFrame(redraw);
