// Dragging on a plate places the effect. A marker follows the pointer ahead of the next picture.

const SLOP = 4; // CSS pixels that a press may move, and still be a click

const percent = (share) => `${Number((100 * share).toFixed(1))}%`;

/** `drawn` gives what the canvas holds. `place` takes "X%,Y%"; `click` is for any other press. */
export function placeByDragging(canvas, marker, { drawn, place, click }) {
  let press = null;

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    // A track carries the effect away from its place, and that offset is kept.
    const { clip, origin } = drawn();
    const offset = clip.place?.map((share, axis) => share - origin[axis]);
    press = { x: event.clientX, y: event.clientY, offset, isDrag: false };
    canvas.setPointerCapture(event.pointerId);
  };

  canvas.onpointermove = ({ clientX, clientY }) => {
    if (!press?.offset) return;
    press.isDrag ||= Math.hypot(clientX - press.x, clientY - press.y) > SLOP;
    if (!press.isDrag) return;
    const box = canvas.getBoundingClientRect();
    const at = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    const [x, y] = at.map((share) => Math.min(Math.max(share, 0), 1));
    marker.style.left = `${canvas.offsetLeft + x * box.width}px`;
    marker.style.top = `${canvas.offsetTop + y * box.height}px`;
    marker.hidden = false;
    place(`${percent(x + press.offset[0])},${percent(y + press.offset[1])}`);
  };

  canvas.onpointerup = () => press && !press.isDrag && click();
  canvas.onlostpointercapture = () => {
    press = null;
    marker.hidden = true;
  };
}
