// The browser's history: Back closes a dialog, or returns to the previous view.
// An entry is { route, isDialog }, where a route is plain data that says which view to load.
let entry;
let loadRoute;

const isCurrentRoute = (route) => JSON.stringify(route) === JSON.stringify(entry.route);
export const getRoute = () => entry?.route;

function setEntry(nextEntry, shouldReplace) {
  entry = nextEntry;
  if (shouldReplace) history.replaceState(entry, "");
  else history.pushState(entry, "");
}

// A reload keeps its route. `onRoute` loads the view of a route.
export function startHistory(defaultRoute, onRoute) {
  loadRoute = onRoute;
  setEntry(history.state ?? { route: defaultRoute }, true);
  loadRoute(entry.route);
}

// Records `route` as the current one, without loading it.
export function recordRoute(route) {
  if (!isCurrentRoute(route)) setEntry({ route }, entry.isDialog);
}

export function navigate(route) {
  if (!entry) return; // The first view is still loading.
  recordRoute(route);
  loadRoute(route);
}

export function showDialog(dialog) {
  if (entry && !entry.isDialog) setEntry({ ...entry, isDialog: true }, false);
  dialog.showModal();
}

addEventListener("popstate", ({ state }) => {
  if (!state || !entry) return;
  const dialogs = document.querySelectorAll("dialog[open]");
  const isSameView = isCurrentRoute(state.route);
  const wasDialogClosed = entry.isDialog && !dialogs.length;
  entry = state;
  dialogs.forEach((dialog) => dialog.close());
  if (!isSameView) loadRoute(state.route);
  else if (wasDialogClosed) history.back(); // Otherwise this press of Back would change nothing.
});
