// DOM and formatting helpers. Class names are user input, so they are only set as text or plain attributes.
const NOTICE_TIMEOUT_MS = 2000;
const ERROR_TIMEOUT_MS = 12000;

export const getElement = (id) => document.getElementById(id);

export function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export function createButton(text, onclick, shortcut, className = "") {
  const hint = shortcut && createElement("kbd", { ariaHidden: true }, shortcut);
  return createElement("button", { type: "button", onclick, className }, text, hint && " ", hint);
}

export const getImageUrl = (image, size = "small") => `images/${image.id}/${size}`;
export const formatPercent = (fraction) => `${Math.round(100 * fraction)}%`;
export const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Returns the digit key that assigns the class at `index`, or "" unless it is one of the first ten.
export const getClassShortcut = (index) => (index >= 0 && index < 10 ? String((index + 1) % 10) : "");

export const displayNames = new Map(); // Maps a class name such as `001.Toy_terrier` to `Toy terrier`.
export const getDisplayName = (name) => displayNames.get(name) ?? name;

let toastTimer;

export function showToast(text, isError = false) {
  // A modal dialog covers everything outside it, so the toast moves into the dialog.
  ([...document.querySelectorAll("dialog[open]")].pop() ?? document.body).append(toast);
  toast.textContent = text;
  toast.className = isError ? "error" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), isError ? ERROR_TIMEOUT_MS : NOTICE_TIMEOUT_MS);
}

const toast = getElement("toast");
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector(".close").onclick = () => dialog.close();
  dialog.addEventListener("close", () => document.body.append(toast));
}
