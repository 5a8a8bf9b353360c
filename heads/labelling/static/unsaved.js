// A notice that stays until the images whose annotations failed to save have been annotated again.
import { formatCount, getElement } from "./dom.js";

const unsavedIds = new Set();

export function addUnsaved(images) {
  images.forEach(({ id }) => unsavedIds.add(id));
  showNotice();
}

export function removeUnsaved(images) {
  images.forEach(({ id }) => unsavedIds.delete(id));
  showNotice();
}

function showNotice() {
  getElement("unsaved").hidden = !unsavedIds.size;
  getElement("unsaved-text").textContent =
    `Not saved: your latest annotations, of ${formatCount(unsavedIds.size, "image")}, were lost ` +
    "and must be made again. Earlier ones are saved.";
}

getElement("dismiss-unsaved").onclick = () => {
  unsavedIds.clear();
  showNotice();
};
