// Points on the picture, as [x, y] in per cent, and as the options spell them: "10%,80% 40%,82%".

export const percent = (number) => `${Number(number.toFixed(1))}%`;
export const spelt = (points) => points.map((point) => point.map(percent).join()).join(" ");
export const clamped = (point) => point.map((axis) => Math.min(Math.max(axis, 0), 100));

export function parsed(text) {
  if (!/^[-\d.,% ]+$/.test(text || "")) return [];
  return text.split(" ").map((point) => point.split(",").map(parseFloat));
}

/** Drops the points of a stroke that stray less than `slack` from the rest (Douglas and Peucker). */
export function simplified(points, slack) {
  if (points.length < 3) return points;
  const [[x0, y0], [x1, y1]] = [points[0], points.at(-1)];
  const length = Math.hypot(x1 - x0, y1 - y0);
  const strays = points.map(([x, y]) =>
    length > slack ? Math.abs((x1 - x0) * (y0 - y) - (x0 - x) * (y1 - y0)) / length : Math.hypot(x - x0, y - y0),
  );
  const most = Math.max(...strays);
  if (most <= slack) return [points[0], points.at(-1)];
  const at = strays.indexOf(most);
  return [...simplified(points.slice(0, at + 1), slack), ...simplified(points.slice(at), slack).slice(1)];
}
