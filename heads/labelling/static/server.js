// The API client. Requests that change or depend on the annotations are queued, in the user's order.
import { showToast } from "./dom.js";

export const requestDefaults = { tag: "" }; // For multi-label data, the tag that this tab is labelling.

export async function callApi(endpoint, body = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...requestDefaults, ...body }),
  };
  const response = await fetch(`api/${endpoint}`, request).catch(() => {
    throw new Error("cocktail has stopped. Run it again, and open its new URL.");
  });
  const result = await response.json().catch(() => ({}));
  if (!response.ok) {
    throw new Error(result.error ?? `cocktail failed (HTTP ${response.status}). See its terminal output.`);
  }
  return result;
}

let queueTail = Promise.resolve();
let pendingTaskCount = 0;

// Runs `task` after all earlier tasks, and shows its error, if any, as a toast.
export function enqueueTask(task) {
  pendingTaskCount += 1;
  queueTail = queueTail
    .then(task)
    .catch((error) => showToast(error.message, true))
    .finally(() => (pendingTaskCount -= 1));
  return queueTail;
}

addEventListener("beforeunload", (event) => pendingTaskCount && event.preventDefault());
