"use strict";

// Each chart describes the chosen shape in its caption.
function choose(shape) {
  const figure = shape.closest("figure");
  const caption = figure.querySelector("figcaption");
  figure.querySelector("svg .chosen")?.classList.remove("chosen");
  shape.classList.add("chosen");
  caption.classList.add("chosen");
  caption.textContent = shape.dataset.tip;
}

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, (event) => {
    const shape = event.target.closest?.("[data-tip]");
    if (shape) choose(shape);
  });
}

for (const chart of document.querySelectorAll(".steps")) {
  const shapes = [...chart.querySelectorAll("[data-tip]")];
  chart.addEventListener("keydown", (event) => {
    const at = shapes.indexOf(chart.querySelector(".chosen"));
    const last = shapes.length - 1;
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(shapes[Math.min(Math.max(next, 0), last)]);
  });
}

// A name that is too long for its tile loses its start if it is a path, and else its end.
function fitLabels(level) {
  const whole = level.ownerSVGElement.getBoundingClientRect();
  for (const tile of level.children) {
    const width = (whole.width * tile.width.baseVal.valueInSpecifiedUnits) / 100;
    const height = (whole.height * tile.height.baseVal.valueInSpecifiedUnits) / 100;
    tile.setAttribute("aria-label", tile.dataset.tip);
    tile.classList.toggle("small", width < 56 || height < 30);
    tile.classList.toggle("low", height < 48);
    for (const label of tile.querySelectorAll("text")) {
      const name = (label.dataset.whole ??= label.textContent);
      label.textContent = name;
      const room = Math.floor((name.length * (width - 18)) / (label.getComputedTextLength() || 1));
      if (room >= name.length || room < 2) continue;
      if (label === tile.lastElementChild) label.textContent = name.split(" · ")[0];
      else if (name.includes("/")) label.textContent = "…" + name.slice(1 - room);
      else label.textContent = name.slice(0, room - 1) + "…";
    }
  }
}

function startMap(map) {
  let shown = map.querySelector(".shown");

  function crumb(id) {
    const button = document.createElement("button");
    button.textContent = document.getElementById(id).dataset.name;
    button.disabled = id === shown.id;
    button.addEventListener("click", () => zoom(id));
    return button;
  }

  function show(id) {
    shown.classList.remove("shown");
    shown = document.getElementById(id);
    shown.classList.add("shown");
    const ids = id.split("-").map((_, at, steps) => steps.slice(0, at + 1).join("-"));
    map.querySelector("nav").replaceChildren(...ids.map(crumb));
    fitLabels(shown);
  }

  function zoom(id) {
    const from = shown.id;
    show(id);
    const tile = shown.querySelector(`[data-opens="${from}"]`) ?? shown.firstElementChild;
    tile?.focus({ preventScroll: true });
  }

  map.addEventListener("click", (event) => {
    const id = event.target.closest("[data-opens]")?.dataset.opens;
    if (id) zoom(id);
  });
  map.addEventListener("keydown", (event) => {
    const outer = shown.id.split("-").slice(0, -1).join("-");
    const inner = event.target.dataset.opens;
    const id = { Enter: inner, " ": inner, Escape: outer, Backspace: outer }[event.key];
    if (!id) return;
    event.preventDefault();
    zoom(id);
  });
  window.addEventListener("resize", () => fitLabels(shown));
  show(shown.id);
}

document.querySelectorAll(".map").forEach(startMap);
