// Places the effect on a plate. Its handles follow the choices ahead of the next picture.

import { dot, isNear, line, offerTool } from "./overlay.js";
import { parsed, percent, spelt } from "./points.js";
import { choose, facts, link, player, ui } from "./studio.js";

const LEAST_HEIGHT = 2; // per cent

let grab = null; // how things stood when the pointer was pressed
let held = null; // the choices of a drag that is under way

const placed = (view) => [...parsed(view.place)[0], parseFloat(view.height)];
const resized = (size) => ({ height: percent(Math.max(size, LEAST_HEIGHT)) });

/** A track carries the effect away from its place, so the place moves only by as much as it does. */
const moved = ([x, y], to, from = [0, 0]) => ({ place: spelt([[x + to[0] - from[0], y + to[1] - from[1]]]) });

/** The effect's foot and top in this frame, once the picture has caught up. */
function handles() {
  const { anchor, clip } = player.drawn;
  const [then, now] = [clip.placing, { ...link.view, ...held }].map(placed);
  const [x, y] = [0, 1].map((axis) => anchor[axis] + now[axis] - then[axis]);
  return [[x, y], [x, y - (anchor[2] * now[2]) / then[2]]];
}

function dragged(point) {
  const { place, from, foot, top, isTop } = grab;
  return isTop ? resized(place[2] * (1 + (from[1] - point[1]) / (foot[1] - top[1]))) : moved(place, point, from);
}

const grow = (step) => () => choose(resized(placed(link.view)[2] + step));
const reset = () => choose({ place: null, height: null });

const placing = {
  shapes() {
    const [foot, top] = handles();
    return [line("guide", [foot, top]), dot("ring", foot, 14, 5), dot("handle", top, 5)];
  },
  press(from) {
    const [foot, top] = handles();
    grab = { place: placed(link.view), from, foot, top, isTop: isNear(from, top) };
  },
  drag(point) {
    held = dragged(point);
    if (link.view.track !== "auto") choose(held); // each new place would be tracked anew
  },
  release(point) {
    held = null;
    choose(dragged(point));
  },
  click: (point) => grab.isTop || choose(moved(grab.place, point, grab.foot)),
  arrow: (step) => choose(moved(placed(link.view), step)),
  keys: { "+": grow(2), "=": grow(2), "-": grow(-2), Backspace: reset, Delete: reset },
};

offerTool(() => ["place", "title"].includes(ui.tab) && !facts.burn && facts.plate && player.drawn.anchor && placing);
