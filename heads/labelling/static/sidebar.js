// The sidebar: labelling progress, the accuracy estimate and the class list.
import {
  createElement, displayNames, formatCount, formatPercent, getClassShortcut, getElement,
} from "./dom.js";

const TREND_MESSAGES = {
  helps: "More labels still help.",
  may_help: "More labels may still help.",
  level: "More labels are unlikely to help much.",
};
const STATUS_NAMES = {
  none: "None of these",
  exclude: "Excluded",
  skip: "Skipped",
  unlabelled: "No label yet",
};
// A list is rendered only when its data changes, because rendering loses the keyboard focus.
let renderedClassesJson;
let renderedStatusesJson;

// These counts and the labelled count sum to the image count. `onStatusClick` takes a title and a status.
export function renderStatuses({ status_counts: statusCounts }, onStatusClick) {
  if (renderedStatusesJson === JSON.stringify(statusCounts)) return;
  renderedStatusesJson = JSON.stringify(statusCounts);
  const items = Object.entries(statusCounts).filter(([, count]) => count).map(([status, count]) =>
    createElement("li", {},
      createElement("button", { onclick: () => onStatusClick(STATUS_NAMES[status], status) },
        createElement("span", {}, STATUS_NAMES[status]),
        createElement("span", { className: "count" }, count.toLocaleString("en")))));
  getElement("statuses").replaceChildren(...items);
}

export function renderState(state, onClassClick) {
  document.title = `${state.directory_name}: label images`;
  getElement("directory-name").textContent = state.directory_name;
  getElement("labelled").textContent = state.labelled_count.toLocaleString("en");
  getElement("total").textContent = `of ${formatCount(state.image_count, "image")} labelled`;
  Object.assign(getElement("labelled-progress"), { max: state.image_count, value: state.labelled_count });
  getElement("embedding-progress").textContent = formatEmbeddingProgress(state);
  getElement("annotation-file").textContent = state.annotation_file;
  getElement("fit-command").textContent = state.fit_command;
  getElement("welcome").hidden = state.classes.length > 0;
  getElement("search-text").hidden = !state.has_text_search;
  const classesJson = JSON.stringify([state.classes, state.tags]);
  if (renderedClassesJson === classesJson) return;
  renderedClassesJson = classesJson;
  if (state.tags) renderTags(state);
  renderClasses(state, onClassClick);
}

function formatEmbeddingProgress({ stage_title: stageTitle, embedded_fraction: embeddedFraction }) {
  if (embeddedFraction === null) return "";
  return embeddedFraction % 1 ? `${stageTitle}: ${formatPercent(embeddedFraction)}` : `${stageTitle}…`;
}

function renderClasses({ classes, tags }, onClassClick) {
  displayNames.clear();
  for (const { name, display_name: displayName } of classes) displayNames.set(name, displayName);
  const options = (tags ?? classes).map(({ name }) => createElement("option", { value: name }));
  getElement("names").replaceChildren(...options);
  const items = classes.map((classInfo, index) => {
    const shortcut = getClassShortcut(index);
    return createElement("li", {},
      createElement("button", { onclick: () => onClassClick(classInfo) },
        createElement("span", {}, shortcut && createElement("kbd", { ariaHidden: true }, shortcut)),
        createElement("span", {}, classInfo.display_name),
        createElement("span", { className: "count" }, classInfo.count)));
  });
  getElement("classes").replaceChildren(...items);
}

function renderTags({ tag, tags }) {
  getElement("classes-title").textContent = "Tags, one at a time";
  getElement("question").textContent = "What are your tags?";
  getElement("more-classes").placeholder = "Add a tag";
  getElement("tagging").hidden = !tags.length;
  const options = tags.map(({ name, count }) =>
    createElement("option", { value: name, selected: name === tag }, `${name} (${count})`));
  getElement("tag").replaceChildren(...options);
}

export function renderAccuracyEstimate(estimate) {
  const { image_count: imageCount, leaked_count: leakedCount, changed_fraction: changedFraction } = estimate;
  const { accuracy, interval, trend } = estimate;
  getElement("accuracy").textContent = imageCount ? formatPercent(accuracy) : "";
  getElement("interval").textContent = imageCount
    ? `between ${interval.map(formatPercent).join(" and ")}`
    : "Not measured yet";
  const sampleText = imageCount
    ? `On ${formatCount(imageCount, "random image")} held out from training.`
    : "Accuracy is measured on random images, which you label without suggestions.";
  const leakText = leakedCount
    ? ` Omitted for having a duplicate or group in the training set: ${leakedCount}.`
    : "";
  getElement("accuracy-note").textContent = sampleText + leakText;
  getElement("trend").textContent = trend
    ? `${TREND_MESSAGES[trend]} The newer half of the labels changed ` +
      `${formatPercent(changedFraction)} of the suggestions.`
    : "";
  getElement("measure").hidden = !estimate.can_measure;
}
