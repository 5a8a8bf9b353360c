// Prevents a double click or a second tap from annotating an image that the first one displayed.
const MIN_DISPLAY_MS = 600; // Systems treat two clicks up to 500 ms apart as a double click.

// Resolves once the element's image has loaded, or failed to, and has been on the page for MIN_DISPLAY_MS.
export async function waitUntilDisplayed(element) {
  await Promise.allSettled([element.decode()]);
  await new Promise((resolve) => setTimeout(resolve, MIN_DISPLAY_MS));
}

// The second click would target whichever element the first one displayed.
addEventListener("click", (event) => {
  if (event.detail > 1 && !event.target.closest("input, #undo, #previous, #next")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });
