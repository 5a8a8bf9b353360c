// The entry point: loads views, saves and undoes annotations, and handles keyboard shortcuts.
import { createButton, formatCount, getClassShortcut, getDisplayName, getElement, showToast } from "./dom.js";
import { getRoute, navigate, recordRoute, showDialog, startHistory } from "./history.js";
import { createLabelMode } from "./labelling.js";
import { showClassPicker } from "./picker.js";
import { createReviewMode } from "./review.js";
import { callApi, enqueueTask, requestDefaults } from "./server.js";
import { renderAccuracyEstimate, renderState, renderStatuses } from "./sidebar.js";
import {
  areDisplayed, findAdjacentTile, getFocusedTile, getTiles, renderView, setLoading, updateTiles,
} from "./stage.js";
import { addUnsaved, removeUnsaved } from "./unsaved.js";
import { closeViewer, getViewedTile, showViewer } from "./viewer.js";

const POLL_INTERVAL_MS = 1000;
const MAX_CLASS_BUTTONS = 12; // With more classes, the viewer offers only the top-k predictions.
const page = { saveAnnotations, loadView, openView, promptForClass, openGroupInViewer };
const labelMode = createLabelMode(page);
const reviewMode = createReviewMode(page);
const undoStack = [];
let state = { classes: [] };
let view = { groups: [] };
let pendingLoadCount = 0; // While a view is loading, input must not annotate an image of the previous one.

const getClassNames = () => state.classes.map(({ name }) => name);
const isTilePending = ({ image, group }) => view.mode.isPending(image, group);
const findTile = (image) => getTiles().find((tile) => tile.image === image);
const findFirstPendingTile = () => getTiles().find(isTilePending);
const selectTile = (tile) => tile && (getViewedTile() ? openViewer(tile) : tile.element.focus());

function updateState(result) {
  state = result.state;
  requestDefaults.tag = state.tag ?? "";
  renderState(state, state.tags ? listClassImages : openClassEditor);
  renderStatuses(state, (title, status) => openSearch(title, { status }));
}

// Selects the tile of `selectedImage`, or else the first pending tile.
function showView(nextView, selectedImage) {
  const isTyping = document.activeElement.tagName === "INPUT";
  const scrollTop = nextView === view ? scrollY : 0;
  if (!nextView.groups.length || nextView.isBlind !== view.isBlind || nextView.mode !== view.mode) {
    closeViewer();
  }
  view = nextView;
  renderView(view, openViewer);
  getElement("to-label").ariaPressed = view.mode !== reviewMode;
  getElement("to-review").ariaPressed = view.mode === reviewMode;
  scrollTo(0, scrollTop);
  if (!isTyping) selectTile(findTile(selectedImage) ?? findFirstPendingTile());
}

// `fetchView` returns the next view, or null to keep the current one.
function loadView(fetchView) {
  const route = getRoute();
  pendingLoadCount += 1;
  setLoading(true);
  return enqueueTask(async () => {
    try {
      const nextView = await fetchView();
      if (!nextView) return;
      updateState(await callApi("get-state"));
      showView({ ...requestDefaults, route, ...nextView });
      callApi("estimate-accuracy").then(renderAccuracyEstimate, () => {});
    } finally {
      pendingLoadCount -= 1;
      setLoading(pendingLoadCount > 0);
    }
  });
}

function loadRoute({ name, tag, random, kind, title, query }) {
  loadView(() => {
    requestDefaults.tag = tag;
    if (name === "search") return labelMode.fetchSearchResults(title, query);
    return name === "review" ? reviewMode.fetchFindings(kind) : labelMode.fetchBatch(random);
  });
}

function openView(route) {
  navigate({ tag: requestDefaults.tag, ...route });
}

const openSearch = (title, query) => openView({ name: "search", title, query });

// Returns the first tile that still needs an annotation, starting at `image` and wrapping around.
function findNextPendingTile(image) {
  const tiles = getTiles();
  const startIndex = tiles.findIndex((tile) => tile.image === image);
  return [...tiles.slice(startIndex), ...tiles].find(isTilePending);
}

// Saves `pairs` of an image and its annotation. The update is optimistic, and is reverted if saving fails.
// The Review mode passes `hooks`:
//   onApply, onRevert: update and restore the finding's state.
//   onResponse: takes the server's response, and returns whether to render the view again.
//   needsResponse: whether the selection must wait for that response.
function saveAnnotations(pairs, hooks = {}) {
  const savedView = view;
  const images = pairs.map(([image]) => image);
  if (pendingLoadCount || !pairs.length || !areDisplayed(images)) return;
  const snapshots = images.map(({ action, label, isAnnotated }) => ({ action, label, isAnnotated }));
  const restoreView = () => {
    images.forEach((image, index) => Object.assign(image, snapshots[index]));
    hooks.onRevert?.();
    recordRoute(savedView.route);
    showView(savedView, images[0]);
  };
  for (const [image, { action, label = "" }] of pairs) {
    Object.assign(image, { isAnnotated: true }, action !== "keep" && { action, label });
  }
  hooks.onApply?.();
  const nextTile = findNextPendingTile(images[0]);
  if (!hooks.needsResponse) selectTile(nextTile ?? findTile(images[0]));
  updateTiles(view);
  enqueueTask(async () => {
    const changes = pairs.map(([image, change]) =>
      ({ image_index: image.id, expected_version: image.version, ...change }));
    const body = { tag: savedView.tag, selection_method: savedView.selectionMethod, changes };
    const result = await callApi("save-annotations", body).catch((error) => {
      addUnsaved(images);
      restoreView();
      throw new Error(`Not saved. ${error.message}`);
    });
    removeUnsaved(images);
    updateState(result);
    updateImages(savedView, result.images);
    pushUndo(result.undo_key, images, restoreView);
    const needsRender = hooks.onResponse?.(result);
    if (view === savedView && needsRender) showView(view, findNextPendingTile(images[0])?.image);
    else if (view === savedView) updateTiles(view);
    if (result.rejected_indices.length) {
      const rejectedText = formatCount(result.rejected_indices.length, "image");
      showToast(`Another tab already annotated ${rejectedText}. Its annotations were kept.`, true);
    } else {
      showToast(`Saved: ${savedView.mode.summariseImages(images)}`);
    }
  });
  if ((!nextTile || hooks.needsResponse) && savedView.fetchNext) {
    loadView(() => (getTiles().some(isTilePending) ? null : savedView.fetchNext()));
  }
  getElement("undo").disabled = false;
}

// Copies the annotations of `savedImages` into `targetView`, where an image may be in several findings.
function updateImages(targetView, savedImages) {
  for (const { id, action, label, status, version, tags } of savedImages) {
    for (const image of targetView.groups.flatMap((group) => group.images)) {
      if (image.id === id) Object.assign(image, { action, label, status, version, tags });
    }
  }
}

function pushUndo(undoKey, images, restoreView) {
  undoStack.push({ undoKey, images, restoreView, tag: requestDefaults.tag });
  getElement("undo").disabled = false;
}

function undoLastAction() {
  enqueueTask(async () => {
    const entry = undoStack.at(-1);
    getElement("undo").disabled = !entry;
    if (!entry) return;
    const imageIds = entry.images.map(({ id }) => id);
    const body = { tag: entry.tag, undo_key: entry.undoKey, image_indices: imageIds };
    const result = await callApi("undo-edit", body);
    undoStack.pop(); // After the request, so that a failed undo can be retried.
    getElement("undo").disabled = !undoStack.length;
    entry.restoreView();
    if (entry.images.length) requestDefaults.tag = view.tag;
    updateState(await callApi("get-state"));
    updateImages(view, result.images);
    updateTiles(view);
    showToast("Undone");
  });
}

function reloadView() {
  if (view.mode === reviewMode) loadView(() => reviewMode.fetchFindings("", -1, true));
  else openView({ name: "label" });
}

// Changing the classes invalidates the suggestions, so the view is reloaded by default.
function changeClasses(endpoint, body, shouldReload = true) {
  return enqueueTask(async () => {
    const result = await callApi(endpoint, body);
    updateState(result);
    pushUndo(result.undo_key, [], shouldReload ? reloadView : () => {});
    if (shouldReload) reloadView();
  });
}

// An empty `newName` removes the class.
function renameClass(oldName, newName) {
  changeClasses("rename-class", { old_name: oldName, new_name: newName });
}

function promptForClass(onSelect) {
  if (pendingLoadCount) return;
  showClassPicker(getClassNames(), !state.tags, (name) => {
    if (!getClassNames().includes(name)) changeClasses("add-classes", { names: [name] }, false);
    onSelect(name);
  });
}

const listClassImages = ({ name }) => openSearch(name, { label: name });

function selectTag(tag) {
  document.activeElement.blur();
  openView({ name: "label", tag });
}

function selectNextTag() {
  if (!state.tags?.length) return;
  selectTag(state.tags[(getElement("tag").selectedIndex + 1) % state.tags.length].name);
}

function openClassEditor({ name, count }) {
  const nameInput = getElement("new-name");
  const createHandler = (action) => (event) => {
    event.preventDefault();
    getElement("editor").close();
    action();
  };
  getElement("editor-title").textContent = `${name}: ${formatCount(count, "image")}`;
  nameInput.value = name;
  nameInput.oninput = () => {
    const mergeTarget = (state.tags ?? state.classes)
      .map((classInfo) => classInfo.name)
      .find((other) => other !== name && other.toLowerCase() === nameInput.value.trim().toLowerCase());
    getElement("save-name").textContent = mergeTarget ? `Merge into ${mergeTarget}` : "Rename";
  };
  nameInput.oninput();
  getElement("rename").onsubmit = createHandler(() => renameClass(name, nameInput.value));
  getElement("remove").onclick = createHandler(() => renameClass(name, ""));
  getElement("browse").onclick = createHandler(() => listClassImages({ name }));
  getElement("remove").hidden = count > 0;
  getElement("browse").hidden = !count;
  showDialog(getElement("editor"));
  nameInput.select();
}

// Maps each shortcut to a button's text and handler.
function getTileActions(tile) {
  return {
    c: ["Other class…", () => promptForClass((name) => view.mode.assignLabel(tile, name))],
    ...view.mode.getActions(tile),
    ...(!view.isBlind && { f: ["Find similar", () => findSimilarImages(tile.image)] }),
  };
}

function findSimilarImages(image) {
  closeViewer();
  openSearch(`Images similar to ${image.path}`, { like: image.id });
}

function openViewer(tile) {
  const { image, group } = tile;
  const classNames = getClassNames();
  const defaultLabels = classNames.length > MAX_CLASS_BUTTONS ? image.top_classes ?? [] : classNames;
  // A finding may concern any tag.
  const labels = group.candidate_labels?.length ? group.candidate_labels : defaultLabels;
  const suggestedLabel = group.label ?? group.suggestion?.annotation.label;
  const classButtons = labels.map((label) => createButton(
    getDisplayName(label),
    () => view.mode.assignLabel(tile, label),
    getClassShortcut(classNames.indexOf(label)),
    label === suggestedLabel ? "primary" : "",
  ));
  const actionButtons = Object.entries(getTileActions(tile))
    .filter(([, [text]]) => text)
    .map(([shortcut, [text, handler]]) => createButton(text, handler, shortcut.toUpperCase()));
  const text = view.mode.describeTile(tile);
  showViewer(tile, { text, isBlind: view.isBlind, classButtons, actionButtons });
}

function openGroupInViewer(group) {
  openViewer(getTiles().find((tile) => tile.group === group));
}

function focusSearchInput() {
  closeViewer();
  getElement("search-text").focus();
  getElement("search-text").select();
}

// Returns the handler of a keydown `event`, or a falsy value if the key has none.
function getKeyHandler(event) {
  const tile = getViewedTile() ?? getFocusedTile();
  const isViewerOpen = Boolean(getViewedTile());
  const key = event.key.toLowerCase();
  const globalHandlers = {
    z: undoLastAction,
    l: () => getElement("to-label").click(),
    r: () => getElement("to-review").click(),
    "/": focusSearchInput,
    t: selectNextTag,
    "?": () => showDialog(getElement("shortcuts")),
  };
  if (event.ctrlKey || event.metaKey || event.altKey) {
    return key === "z" && !event.shiftKey && !event.altKey && undoLastAction;
  }
  if (key.startsWith("arrow")) {
    if (tile) return () => selectTile(findAdjacentTile(tile, event.key));
    return () => selectTile(findFirstPendingTile() ?? getTiles()[0]);
  }
  if (key in globalHandlers || !tile) return globalHandlers[key];
  const isOnViewerButton = isViewerOpen && event.target.tagName === "BUTTON";
  if (key === " ") return isViewerOpen && !isOnViewerButton && closeViewer;
  if (key === "enter") {
    const allGroups = event.shiftKey ? view.groups : null;
    return !isOnViewerButton && (() => view.mode.handleEnter(tile, allGroups, isViewerOpen));
  }
  if (key === "g") return () => isViewerOpen || view.mode.labelGroup?.(tile.group);
  const label = getClassNames().find((_, index) => {
    const shortcut = getClassShortcut(index);
    return event.code === `Digit${shortcut}` || key === shortcut;
  });
  return label ? () => view.mode.assignLabel(tile, label) : getTileActions(tile)[key]?.[1];
}

document.onkeydown = (event) => {
  if (document.querySelector("dialog[open]:not(#viewer)")) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") selectTile(findFirstPendingTile());
    return;
  }
  const handler = getKeyHandler(event);
  if (!handler) return;
  event.preventDefault();
  // Key repeat must not annotate images that the user has not seen.
  if (!event.repeat || event.key.startsWith("Arrow")) handler();
};

function bindForm(formId, inputId, onSubmit) {
  const input = getElement(inputId);
  getElement(formId).onsubmit = (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return;
    input.value = formId === "search" ? text : "";
    input.blur();
    onSubmit(text);
  };
}

function addClasses(text) {
  changeClasses("add-classes", { names: text.split(",").filter((name) => name.trim()) });
}

bindForm("welcome", "first-classes", addClasses);
bindForm("add", "more-classes", addClasses);
bindForm("search", "search-text", (text) => openSearch(`Images of “${text}”`, { words: text }));
getElement("to-label").onclick = () => openView({ name: "label" });
getElement("to-review").onclick = () => openView({ name: "review" });
getElement("measure").onclick = () => openView({ name: "label", random: true });
getElement("tag").onchange = () => selectTag(getElement("tag").value);
getElement("edit-tag").onclick = () => openClassEditor(state.tags[getElement("tag").selectedIndex]);
getElement("undo").onclick = undoLastAction;
getElement("show-shortcuts").onclick = () => showDialog(getElement("shortcuts"));
getElement("previous").onclick = () => selectTile(findAdjacentTile(getViewedTile(), "ArrowLeft"));
getElement("next").onclick = () => selectTile(findAdjacentTile(getViewedTile(), "ArrowRight"));

setInterval(() => {
  if (pendingLoadCount) return;
  if (view.kind === "waiting") loadView(view.fetchNext);
  else if (state.embedded_fraction !== null) callApi("get-state").then(updateState, () => {});
}, POLL_INTERVAL_MS);

loadView(async () => {
  const result = await callApi("get-initial-state");
  updateState(result);
  if (!state.classes.length) getElement("first-classes").focus();
  const name = result.has_unannotated_images ? "label" : "review";
  startHistory({ tag: requestDefaults.tag, name }, loadRoute);
  return null;
});
