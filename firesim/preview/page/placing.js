// Places the effect on a plate. Its handles follow the pointer ahead of the next picture.

import { dot, isNear, line, offerTool } from "./overlay.js";
import { parsed, percent, spelt } from "./points.js";
import { choose, facts, link, player, ui } from "./studio.js";

const LEAST_HEIGHT = 2; // per cent

let grab = null; // how things stood when the pointer was pressed
let ahead = null; // where the handles are while they are dragged

const place = () => parsed(link.view.place)[0];
const height = () => parseFloat(link.view.height);
const sum = (point, step) => point.map((axis, index) => axis + step[index]);
const difference = (point, from) => point.map((axis, index) => axis - from[index]);
const resized = (size) => ({ height: percent(Math.max(size, LEAST_HEIGHT)) });

/** A track carries the effect away from its place, so the place moves only by as much as it does. */
const moved = (from, step) => ({ place: spelt([sum(from, step)]) });

function dragged(point, from) {
  const [x, y, tall] = grab.anchor;
  if (!grab.isTop) {
    ahead = [...sum([x, y], difference(point, from)), tall];
    return moved(grab.place, difference(point, from));
  }
  ahead = [x, y, Math.max(tall + from[1] - point[1], LEAST_HEIGHT)];
  return resized((grab.height * ahead[2]) / tall);
}

const placing = {
  shapes() {
    const [x, y, tall] = ahead ?? player.drawn.anchor;
    return [line("guide", [[x, y], [x, y - tall]]), dot("ring", [x, y], 14, 5), dot("handle", [x, y - tall], 5)];
  },
  press(point) {
    const { anchor } = player.drawn;
    const isTop = isNear(point, [anchor[0], anchor[1] - anchor[2]]);
    grab = { anchor, isTop, from: point, place: place(), height: height() };
  },
  drag(point, from) {
    const choices = dragged(point, from);
    if (link.view.track !== "auto") choose(choices); // each new place would be tracked anew
  },
  release(point) {
    choose(dragged(point, grab.from));
    ahead = null;
  },
  click(point) {
    if (!grab.isTop) choose(moved(grab.place, difference(point, grab.anchor)));
  },
  arrow: (step) => choose(moved(place(), step)),
  keys: {
    "+": () => choose(resized(height() + 2)),
    "=": () => choose(resized(height() + 2)),
    "-": () => choose(resized(height() - 2)),
    Backspace: () => choose({ place: null, height: null }),
    Delete: () => choose({ place: null, height: null }),
  },
};

offerTool(() => ["place", "title"].includes(ui.tab) && !facts.burn && facts.plate && player.drawn.anchor && placing);
