// Shows the bundled presets. A thumbnail is asked for once it comes into view, one at a time.

import { $, all, element, onPress, sentence, setPressed, setText } from "./dom.js";
import { choose, link, onState, refresh, switching } from "./studio.js";

export let presets = []; // {name, description, is_title}

const inView = new Set();
let isLoading = false;

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
  loadNext();
});

/** The picture's own first frame goes before any thumbnail. */
function loadNext() {
  const { clip, wanted, mistake } = link.state ?? {};
  if (isLoading || !link.isConnected || !(mistake || (clip && clip.id === wanted))) return;
  const image = all(".gallery img:not([src])").find((one) => inView.has(one));
  if (!image) return;
  isLoading = true;
  image.onload = image.onerror = () => {
    isLoading = false;
    image.classList.toggle("loaded", image.naturalWidth > 0);
    loadNext();
  };
  image.src = `gallery/${image.closest("button").value}`;
}

function card({ name, description }) {
  const image = element("img", { alt: "" });
  observer.observe(image);
  const label = sentence(name.replaceAll("-", " "));
  return element("button", { value: name, title: description }, element("i", {}, image), label);
}

export const isOwn = (name) => presets.length > 0 && !presets.some((preset) => preset.name === name);

for (const gallery of all(".gallery")) onPress(gallery, (name) => choose(switching(name)));
$("own").onclick = () => choose(switching(null));

onState(() => {
  const { source } = link.state;
  for (const gallery of all(".gallery")) setPressed(gallery, link.view.preset);
  $("own").hidden = !isOwn(source) || source === "any fuel";
  $("own").ariaPressed = link.view.preset === source;
  setText($("own").firstChild, source);
  loadNext();
});

export const listed = fetch("gallery").then(async (response) => {
  presets = await response.json();
  $("effects").append(...presets.map(card));
  $("titles").append(...presets.filter((preset) => preset.is_title).reverse().map(card));
  refresh();
});
