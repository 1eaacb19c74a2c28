// The Save panel: orders a file from the server, shows its progress, and downloads it.

import { $, noteRow, onPress, sentence, setCommand, setList, setPressed, setText } from "./dom.js";
import { facts, link, onState, player, refresh, seek, ui } from "./studio.js";

const STILLS = ["png", "jpg"];
const CAPPED = ["jpg", "gif", "webp", "mp4", "webm"];

let kind = null;
let asked = null; // the shorter side that was picked; "" is the picture's own
let typed = null; // a width and height that were typed, and the picture that they are for
let awaited = null; // the id of the download that this tab ordered
let isOrdering = false;
let refusal = "";

const even = (side) => Math.max(2 * Math.round(side / 2), 2);

/** Unless asked, a large photograph does not make a huge clip. */
function shorterSide() {
  const [most, usual] = ["gif", "webp"].includes(kind) ? [600, "480"] : [1080, "1080"];
  return asked ?? (facts.still || Math.min(...player.clip.whole) <= most ? "" : usual);
}

function size() {
  const [{ whole }, shorter] = [player.clip, shorterSide()];
  if (typed?.whole === String(whole)) return typed.size;
  return shorter ? whole.map((side) => even((side * shorter) / Math.min(...whole))) : whole;
}

/** The other side follows the width, and not the height, so that any shape can still be typed. */
function type({ target }) {
  const { whole } = player.clip;
  const width = $("width").valueAsNumber;
  const tall = target === $("width") ? even((width * whole[1]) / whole[0]) : $("height").valueAsNumber;
  if (width > 0 && tall > 0) typed = { size: [width, tall], whole: String(whole) };
  refresh();
}

function order() {
  if (kind === "preset") return { kind };
  if (kind === "sheet") return { kind, grid: $("grid").value, cell: $("cell").value };
  const cap = $("cap").value.trim().replace(/^[\d.]+$/, "$&M");
  return {
    kind,
    ...(String(size()) !== String(player.clip.whole) && { size: size().join("x") }),
    ...(facts.capped && cap && { max_bytes: cap }),
    ...(facts.still && { at: player.index / player.clip.fps }),
  };
}

$("order").onsubmit = async (event) => {
  event.preventDefault();
  if (facts.saving || !player.clip) return;
  if (facts.still) seek(player.index);
  [isOrdering, refusal] = [true, ""];
  refresh();
  await link.settled;
  refusal = await link.post("save", order());
  [isOrdering, awaited] = [false, !refusal && link.state.saving?.id];
  refresh();
};

onPress($("kinds"), (value) => {
  [kind, refusal] = [value, ""];
  if (STILLS.includes(kind) && player.isPlaying && player.clip) seek(player.clip.best);
  refresh();
});
onPress($("heights"), (value) => {
  [asked, typed] = [value, null];
  refresh();
});
$("width").oninput = $("height").oninput = type;
new MutationObserver(() => $("outcome").innerText && $("outcome").scrollIntoView({ block: "nearest" }))
  .observe($("outcome"), { childList: true, subtree: true });
$("cancel").onclick = () => link.post("cancel", {});

function spokenBytes(bytes) {
  if (bytes < 1e3) return `${bytes} bytes`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

onState(() => {
  const { saving } = link.state;
  if (!kind || (kind === "sheet" && facts.burn)) kind = link.state.has_video ? "mp4" : "gif";
  const isSaved = Boolean(saving) && saving.bytes !== null;
  Object.assign(facts, {
    sheet: kind === "sheet",
    preset: kind === "preset",
    webm: kind === "webm",
    still: STILLS.includes(kind),
    capped: CAPPED.includes(kind),
    saving: isOrdering || (saving && !isSaved && !saving.failure),
    saved: isSaved && !isOrdering && !refusal,
  });
  setPressed($("kinds"), kind);
  const label = $("kinds").querySelector("[aria-pressed=true] b").textContent;
  setText($("save"), `Save ${facts.sheet || facts.preset ? label.toLowerCase() : label}`);
  setText($("to-save"), facts.saving && ui.tab !== "save" ? `${Math.floor(100 * (saving?.share ?? 0))}%` : "Save…");
  setText($("unsaved"), sentence(refusal || (isOrdering ? "" : (saving?.failure ?? ""))));
  setList($("saved-notes"), facts.saved ? saving.notes : [], noteRow);
  // With no value the bar just moves: before the first frame, and while the file is finished.
  if (saving?.share > 0 && saving.share < 1) $("progress").value = saving.share;
  else $("progress").removeAttribute("value");
  if (player.clip) {
    setPressed($("heights"), typed?.whole === String(player.clip.whole) ? null : shorterSide());
    [$("width"), $("height")].forEach((input, axis) => {
      if (input !== document.activeElement) input.value = size()[axis];
    });
  }
  if (!isSaved) return;
  $("download").href = `saved/${saving.id}`;
  setText($("download"), saving.name);
  setCommand($("rendering"), saving.command);
  setText($("bytes"), spokenBytes(saving.bytes));
  if (saving.id === awaited) {
    awaited = null;
    $("download").click();
  }
});
