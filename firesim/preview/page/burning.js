// The Burn tab: tools that outline regions, set where the fire starts, and set the horizon.

import { showSlider } from "./controls.js";
import { $, onPress, setPressed, setText } from "./dom.js";
import { area, dot, isNear, line, offerTool, redraw } from "./overlay.js";
import { clamped, parsed, percent, simplified, spelt } from "./points.js";
import { choose, facts, link, onState, player, refresh, seek, switching, ui } from "./studio.js";

const SLACK = 0.5; // per cent by which a simplified stroke may stray
const MOST_STROKE = 2000; // points

let active = "outline";
let cursor = [50, 50]; // of the pointer, or of the arrow keys
let isByKeys = false;
let open = []; // the points of the outline or line that is being drawn
let held = null; // the regions, while one of their corners is being dragged

const regions = () => (link.view.region ?? []).map(parsed).filter((points) => points.length);
const setRegions = (all) => choose({ region: all.map(spelt) });
const ignition = () => ["", ...String(link.view.ignite).split(":")].slice(-2);

/** Until they are chosen, the seconds follow the fuel, or on a clip fit into that. */
function crossing() {
  if ("ignite" in link.state.choices) return ignition()[1];
  return facts.moving ? Math.min(link.view.crossing, link.view.duration).toFixed(1) : "";
}

const setIgnition = (where, seconds = crossing()) => choose({ ignite: `${where}:${seconds}` });

/** The choices that let the fuel follow what is burnt again, unless it is the user's own. */
export function anyFuel() {
  const isBundled = [...$("fuels").children].some(({ value }) => value === link.view.preset);
  return isBundled ? switching("any fuel") : {};
}

/** Two points are a rectangle's corners. */
function corners(points) {
  if (points.length !== 2) return points;
  const [[left, top], [right, bottom]] = points;
  return [[left, top], [right, top], [right, bottom], [left, bottom]];
}

function close() {
  if (open.length > 1) setRegions([...regions(), open]);
  open = [];
}

function stroke(point, from) {
  if (!open.length) open.push(from);
  if (open.length < MOST_STROKE) open.push(point);
}

const outline = {
  hint: "Drag round what should burn, or click its corners and end on the first.",
  isSet: () => regions().length > 0,
  erase: () => setRegions([]),
  press(point) {
    const all = regions();
    const corner = !open.length && all.flat().find((one) => isNear(one, point));
    held = corner ? { all, corner } : null;
  },
  drag(point, from) {
    if (held) Object.assign(held.corner, point);
    else stroke(point, from);
  },
  release() {
    if (held) setRegions(held.all);
    else open = simplified(open, SLACK);
    held = null;
    close();
  },
  click(point) {
    held = null;
    const isBack = open.length > 1 && [open[0], open.at(-1)].some((end) => isNear(end, point));
    if (isBack) close();
    else open.push(point);
  },
  enter: close,
  undo: () => (open.length ? open.pop() : setRegions(regions().slice(0, -1))),
};

const ignite = {
  hint: "Click where the fire starts, or drag along a line.",
  isSet: () => Boolean(ignition()[0]),
  erase: () => setIgnition(""),
  drag: stroke,
  release() {
    setIgnition(spelt(simplified(open, SLACK)));
    open = [];
  },
  click: (point) => setIgnition(spelt([point])),
};

const horizon = {
  hint: "Click on the horizon. What burns is then ground, on which flames shrink with distance.",
  isSet: () => Boolean(link.view.horizon),
  erase: () => choose({ horizon: false }),
  drag: ([, y]) => (open = [[0, y], [100, y]]),
  release: (point) => horizon.click(point),
  click([, y]) {
    open = [];
    choose({ horizon: percent(y) });
  },
};

const TOOLS = { outline, ignite, horizon };

function shapes() {
  const isFirstFrame = !link.view.track || player.drawn.index === 0;
  const all = !isFirstFrame ? [] : (held?.all ?? regions());
  const start = isFirstFrame ? parsed(ignition()[0]) : [];
  const y = parseFloat(link.view.horizon);
  const isClicking = active === "outline" && open.length > 0;
  return [
    ...all.map((points) => area("region", corners(points))),
    ...(active === "outline" ? all.flat().map((point) => dot("handle", point, 3)) : []),
    ...(Number.isNaN(y) ? [] : [line("horizon", [[0, y], [100, y]])]),
    line("spark", start),
    ...start.map((point) => dot("spark", point, start.length > 1 ? 3 : 6)),
    line("open", isClicking ? [...open, cursor] : open),
    ...(isClicking ? [dot("handle", open[0], 5)] : []),
    ...(isByKeys && document.activeElement === $("overlay") ? [dot("ring", cursor, 8), dot("handle", cursor, 1)] : []),
  ];
}

/** Regions belong to the first frame, so a clip goes back to that. */
const rewind = () => facts.moving && (player.isPlaying || player.index > 0) && seek(0);

function hover(point) {
  [cursor, isByKeys] = [point, false];
}

function setPoint() {
  if (!isByKeys) return false; // then Space still plays and pauses
  TOOLS[active].click(cursor);
}

const undo = () => void (TOOLS[active].undo ?? TOOLS[active].erase)();

const drawing = {
  shapes,
  hover,
  press(point) {
    rewind();
    hover(point);
    TOOLS[active].press?.(point);
  },
  drag(point, from) {
    hover(point);
    TOOLS[active].drag(point, from);
  },
  release: (point) => TOOLS[active].release(point),
  click: (point) => TOOLS[active].click(point),
  arrow(step) {
    rewind();
    [cursor, isByKeys] = [clamped(cursor.map((axis, index) => Math.round(axis + step[index]))), true];
  },
  keys: {
    " ": setPoint,
    Enter: () => (TOOLS[active].enter ?? setPoint)(),
    Backspace: undo,
    Delete: undo,
    Escape: () => open.length > 0 && void (open = []),
  },
};

offerTool(() => ui.tab === "burn" && facts.burn && drawing);

$("overlay").addEventListener("focus", () => {
  isByKeys = $("overlay").matches(":focus-visible");
  redraw();
});
// An outline that is left unfinished still counts.
$("overlay").addEventListener("blur", () => active === "outline" && close());
onPress($("tools"), (tool) => {
  close();
  active = tool;
  refresh();
});
$("away").onclick = () => choose({ ...anyFuel(), away: !link.view.away });
onPress($("fuels"), (fuel) => choose(switching(fuel)));
$("erase").onclick = () => {
  open = [];
  TOOLS[active].erase();
  redraw();
};
$("crossing").oninput = () => setIgnition(ignition()[0], $("crossing").value);

onState(() => {
  if (!facts.burn) return;
  setPressed($("tools"), active);
  setPressed($("fuels"), link.view.preset === "any fuel" ? player.clip.preset : link.view.preset);
  for (const button of $("tools").children) button.classList.toggle("set", TOOLS[button.value].isSet());
  setText($("hint"), TOOLS[active].hint);
  $("erase").hidden = !TOOLS[active].isSet();
  showSlider($("crossing"), ignition()[1] || link.view.crossing);
});
