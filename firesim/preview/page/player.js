// Plays a clip on a canvas while its frames are still being rendered.
// The canvas is only ever drawn over, so the last picture stays until there is a newer one.

export class Player {
  clip = null; // as the server describes it
  index = 0; // the playhead
  isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  isPinned = false; // paused on a frame that was asked for, which the next clip then shows too
  drawn = null; // {clip, index, particles, command, anchor} of what the canvas holds

  #canvas;
  #onChange;
  #frames = new Map(); // by index; kept as PNG, since bitmaps would be ten times larger
  #isDrawing = false;
  #tick = 0; // the animation frame that was asked for
  #due = 0; // when the playhead next moves, in milliseconds

  constructor(canvas, onChange) {
    this.#canvas = canvas;
    this.#onChange = onChange;
    this.#schedule();
  }

  load(clip) {
    if (clip.id !== this.clip?.id) {
      this.#frames = new Map();
      this.index = this.isPinned ? Math.min(this.index, clip.count - 1) : clip.ready[0][0];
    }
    this.clip = clip;
    this.#draw();
  }

  play() {
    this.isPlaying = true;
    this.isPinned = false;
    this.#schedule();
    this.#onChange();
  }

  /** Pauses on a frame. Past either end, it wraps. */
  seek(index) {
    const count = this.clip?.count ?? 1;
    this.isPlaying = false;
    this.isPinned = true;
    this.index = ((index % count) + count) % count;
    this.#onChange();
    this.#draw();
  }

  /** A paused page asks for no animation frames, and so costs nothing. */
  #schedule() {
    cancelAnimationFrame(this.#tick);
    if (!this.isPlaying) return;
    this.#tick = requestAnimationFrame((now) => {
      this.#advance(now);
      this.#schedule();
    });
  }

  /** Drops frames to keep time, but waits for those that are not rendered yet. */
  #advance(now) {
    if (!this.isPlaying || !this.clip || now < this.#due || this.#isDrawing) return;
    const period = 1000 / this.clip.fps;
    if (now - this.#due > 250) this.#due = now; // after a pause, or in a tab that was hidden
    while (this.#due <= now) {
      const next = (this.index + 1) % this.clip.count;
      if (this.#isReady(next)) this.index = next;
      this.#due += period;
    }
    this.#draw();
  }

  async #draw() {
    const { clip, index, drawn } = this;
    const isCurrent = drawn?.clip.id === clip?.id && drawn?.index === index;
    if (!clip || isCurrent || this.#isDrawing || !this.#isReady(index)) return;
    const frames = this.#frames;
    this.#isDrawing = true;
    try {
      if (!frames.has(index)) frames.set(index, await fetchFrame(clip.id, index));
      const { png, facts } = frames.get(index);
      this.#paint(await createImageBitmap(png, { colorSpaceConversion: "none" }));
      this.drawn = { clip, index, ...facts };
    } catch {
      // A newer clip has taken this one's place, or the server has gone. The next state says which.
      if (frames === this.#frames) return;
    } finally {
      this.#isDrawing = false;
    }
    this.#onChange();
    this.#draw(); // the playhead may have moved meanwhile
  }

  #paint(bitmap) {
    const canvas = this.#canvas;
    if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
    if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
    const context = canvas.getContext("2d");
    context.globalCompositeOperation = "copy";
    context.drawImage(bitmap, 0, 0);
    bitmap.close();
  }

  #isReady(index) {
    return this.clip.ready.some(([first, end]) => first <= index && index < end);
  }
}

async function fetchFrame(id, index) {
  const response = await fetch(`frames/${id}/${index}`);
  if (!response.ok) throw new Error(response.statusText);
  return { png: await response.blob(), facts: JSON.parse(response.headers.get("Frame-Facts")) };
}
