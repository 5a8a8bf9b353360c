// The class picker: a dialog that filters the class names by a typed query.
import { createElement, getDisplayName, getElement } from "./dom.js";
import { showDialog } from "./history.js";

const MAX_OPTION_COUNT = 200;
const input = getElement("class-query");
let options; // Pairs of a class name and its text.
let selectedIndex;
let confirmClass;

const normaliseText = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\s_-]+/g, " ").trim().toLowerCase();

// Calls `onSelect` with one of `classNames`, or with a new name if `allowsNewClass`.
export function showClassPicker(classNames, allowsNewClass, onSelect) {
  confirmClass = (name) => {
    getElement("picker").close();
    onSelect(name);
  };
  input.value = "";
  input.oninput = () => renderOptions(classNames, allowsNewClass);
  showDialog(getElement("picker"));
  renderOptions(classNames, allowsNewClass);
}

// Returns 0 if `name` matches `query` exactly, 1 if it starts with `query`, and otherwise 2.
function rankMatch(name, query) {
  if ([name, getDisplayName(name)].map(normaliseText).includes(normaliseText(query))) return 0;
  return normaliseText(getDisplayName(name)).startsWith(normaliseText(query)) ? 1 : 2;
}

function renderOptions(classNames, allowsNewClass) {
  const query = input.value.trim().replace(/\s+/g, " ");
  const matchingNames = classNames
    .filter((name) => normaliseText(name).includes(normaliseText(query)))
    .sort((a, b) => rankMatch(a, query) - rankMatch(b, query));
  options = matchingNames.slice(0, MAX_OPTION_COUNT).map((name) => [name, getDisplayName(name)]);
  if (allowsNewClass && query && !matchingNames.some((name) => rankMatch(name, query) === 0)) {
    options.push([query, `New class “${query}”`]);
  }
  const optionElements = options.map(([name, text], index) =>
    createElement("div", { id: `match-${index}`, role: "option", onclick: () => confirmClass(name) }, text));
  getElement("matches").replaceChildren(...optionElements);
  selectOption(0);
}

function selectOption(index) {
  selectedIndex = Math.max(0, Math.min(index, options.length - 1));
  [...getElement("matches").children].forEach((element, optionIndex) => {
    element.ariaSelected = optionIndex === selectedIndex;
  });
  input.setAttribute("aria-activedescendant", `match-${selectedIndex}`);
  getElement(`match-${selectedIndex}`)?.scrollIntoView({ block: "nearest" });
}

input.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || event.key === "Enter")) return;
  event.preventDefault();
  event.stopPropagation();
  if (step) selectOption(selectedIndex + step);
  else if (options.length) confirmClass(options[selectedIndex][0]);
};
