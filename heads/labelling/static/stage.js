// Renders a view's groups of images, and finds the target of keyboard navigation.
// A view is { mode, title, note, selectionMethod, tools, groups }.
// A group is { title, images } and any fields that its mode adds. A finding from the API is also a group.
// A tile is { image, group, element }, where `element` is the image's button.
import { createElement, formatPercent, getDisplayName, getElement, getImageUrl } from "./dom.js";
import { waitUntilDisplayed } from "./input-guard.js";

const ACTION_NAMES = { none: "None of these", skip: "Skipped", exclude: "Excluded" };
const stage = getElement("stage");
const tilesByElement = new Map();

export const formatAnnotation = (image) =>
  ACTION_NAMES[image.action] ?? (getDisplayName(image.label) || "No label");
export const getFocusedTile = () => tilesByElement.get(document.activeElement);
export const getTiles = () => [...tilesByElement.values()];
export const areDisplayed = (images) => images.every((image) => image.isDisplayed);

// Uses `renderGroup`, `getCaption` and `isPending` of `view.mode`. A click on a tile calls `onTileClick`.
export function renderView(view, onTileClick) {
  tilesByElement.clear();
  getElement("title").textContent = view.title;
  getElement("note").textContent = view.note ?? "";
  getElement("tools").replaceChildren(...(view.tools ?? []).filter(Boolean));
  for (const group of view.groups) {
    const tileElements = group.images.map((image) => createTileElement(view, group, image, onTileClick));
    const grid = createElement("div", { className: "tile-grid" }, ...tileElements);
    const className = `group ${group.kind ? "finding" : group.images.length === 1 ? "single" : ""}`;
    group.element = createElement("section", { className }, ...view.mode.renderGroup(group, grid));
  }
  stage.replaceChildren(...view.groups.map((group) => group.element));
  updateTiles(view);
}

function createTileElement(view, group, image, onTileClick) {
  const thumbnail = createElement("img", { src: getImageUrl(image), alt: image.path });
  const caption = createElement("span");
  const element = createElement("button", { className: "tile", title: image.path }, thumbnail, caption);
  tilesByElement.set(element, { image, group, element });
  waitUntilDisplayed(thumbnail).then(() => {
    image.isDisplayed = true;
    if (element.isConnected) updateTiles(view);
  });
  element.onclick = () => onTileClick(tilesByElement.get(element));
  return element;
}

// Updates the captions, CSS classes and disabled buttons of the rendered `view` from its annotations.
export function updateTiles({ mode, groups }) {
  for (const { image, group, element } of tilesByElement.values()) {
    const isPending = mode.isPending(image, group);
    const isOmitted = !isPending && image.action in ACTION_NAMES;
    element.className = `tile ${isPending ? "" : "annotated"} ${isOmitted ? "omitted" : ""}`;
    element.lastChild.textContent =
      mode.getCaption(image, group) || (image.probability ? formatPercent(image.probability) : "");
  }
  for (const group of groups) {
    const isComplete = !group.images.some((image) => mode.isPending(image, group));
    group.element.classList.toggle("complete", isComplete);
    for (const button of group.element.querySelectorAll("button:not(.tile)")) {
      button.disabled = isComplete || !areDisplayed(group.images);
    }
  }
  const isReady = groups.every((group) => areDisplayed(group.images));
  for (const button of getElement("tools").querySelectorAll(".accept")) button.disabled = !isReady;
  updateBusyState();
}

// While the next view is loading, the stage is dimmed and ignores clicks.
export function setLoading(isLoading) {
  stage.classList.toggle("loading", isLoading);
  updateBusyState();
}

function updateBusyState() {
  stage.ariaBusy = stage.matches(".loading") || !areDisplayed(getTiles().map(({ image }) => image));
}

// Returns the tile that `arrowKey` selects: the previous or next one, or the nearest above or below.
export function findAdjacentTile(startTile, arrowKey) {
  const tiles = getTiles();
  const step = arrowKey === "ArrowLeft" || arrowKey === "ArrowUp" ? -1 : 1;
  if (arrowKey === "ArrowLeft" || arrowKey === "ArrowRight") return tiles[tiles.indexOf(startTile) + step];
  const startRect = startTile.element.getBoundingClientRect();
  const computeDistance = ({ element }) => {
    const { left, top } = element.getBoundingClientRect();
    const offsetY = step * (top - startRect.top);
    return offsetY > startRect.height / 2 ? 2 * offsetY + Math.abs(left - startRect.left) : Infinity;
  };
  return tiles
    .filter((tile) => computeDistance(tile) < Infinity)
    .sort((a, b) => computeDistance(a) - computeDistance(b))[0];
}
