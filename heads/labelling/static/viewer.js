// The viewer: a dialog with one enlarged image, its actions and its nearest labelled neighbours.
import { createElement, getDisplayName, getElement, getImageUrl } from "./dom.js";
import { showDialog } from "./history.js";
import { waitUntilDisplayed } from "./input-guard.js";
import { callApi } from "./server.js";

const viewer = getElement("viewer");
let currentTile;

export const getViewedTile = () => (viewer.open ? currentTile : undefined);
export const closeViewer = () => viewer.close();

// If `isBlind`, the image's label will evaluate the suggestions, so its neighbours are not shown.
export async function showViewer(tile, { text, classButtons, actionButtons, isBlind }) {
  currentTile = tile;
  const imageElement = getElement("viewer-image");
  getElement("path").textContent = tile.image.path;
  imageElement.alt = tile.image.path;
  imageElement.src = getImageUrl(tile.image, "large");
  getElement("viewer-caption").textContent = text;
  getElement("class-buttons").replaceChildren(...classButtons);
  getElement("actions").replaceChildren(...actionButtons);
  const buttons = [...classButtons, ...actionButtons];
  buttons.forEach((button) => (button.disabled = true));
  waitUntilDisplayed(imageElement).then(() => buttons.forEach((button) => (button.disabled = false)));
  getElement("neighbours").replaceChildren();
  getElement("neighbours-title").hidden = true;
  if (!viewer.open) showDialog(viewer);
  viewer.focus();
  const body = { image_index: tile.image.id };
  const result = isBlind ? {} : await callApi("find-neighbours", body).catch(() => ({}));
  if (currentTile !== tile) return;
  const neighbours = result.images ?? [];
  getElement("neighbours-title").hidden = !neighbours.length;
  getElement("neighbours").replaceChildren(...neighbours.map(createNeighbourFigure));
}

function createNeighbourFigure(image) {
  return createElement("figure", {},
    createElement("img", { src: getImageUrl(image), alt: image.path }),
    createElement("figcaption", {}, getDisplayName(image.label)));
}

viewer.tabIndex = -1;
viewer.addEventListener("close", () => {
  const { element } = currentTile;
  if (element.isConnected && document.activeElement.tagName !== "INPUT") element.focus();
});
