// The Label mode: batches and search results, grouped by their suggested class.
import { createButton, createElement, formatCount, formatPercent, getDisplayName } from "./dom.js";
import { callApi } from "./server.js";
import { formatAnnotation } from "./stage.js";

// The title and the note for each kind of batch.
const BATCH_HEADINGS = {
  informative: ["Most informative images", "Fix any wrong suggestions, then accept the rest of each group."],
  diverse: [
    "Images from across the collection",
    "Assign a class to each. Suggestions start once two classes have images.",
  ],
  random: ["Random images, to measure accuracy", "These have no suggestions, so your labels are unbiased."],
  skipped: ["Skipped images", "All other images are annotated."],
  waiting: ["Embedding images…", "The next batch will be ready shortly."],
  done: ["All images are annotated", "Select Review to check for label issues."],
};

// The server suggests "None of these" as an empty label.
const formatSuggestion = (label) => getDisplayName(label) || "None of these";
const createAnnotation = (label) => (label ? { action: "label", label } : { action: "none" });
const isPending = (image) => !image.isAnnotated;

// `page` has `saveAnnotations`, `promptForClass`, `loadView` and `openView`.
export function createLabelMode(page) {
  function annotateImages(images, annotation) {
    page.saveAnnotations(images.map((image) => [image, annotation]));
  }

  function acceptSuggestions(groups) {
    const pairs = groups.filter(({ label }) => label !== null).flatMap(({ images, label }) =>
      images.filter(isPending).map((image) => [image, createAnnotation(label)]));
    page.saveAnnotations(pairs);
  }

  function promptAndAnnotate(images) {
    if (images.length) page.promptForClass((label) => annotateImages(images, createAnnotation(label)));
  }

  const mode = {
    isPending,
    getCaption: (image) => (image.isAnnotated ? formatAnnotation(image) : ""),

    describeTile({ image, group }) {
      if (image.isAnnotated) return formatAnnotation(image);
      if (group.label === null) return "Which class is it?";
      return `${formatSuggestion(group.label)}? ${formatPercent(image.probability)}`;
    },

    summariseImages: (images) =>
      images.length > 1 ? formatCount(images.length, "image") : formatAnnotation(images[0]),

    renderGroup: (group, grid) => [
      group.title && createElement("div", { className: "bar" },
        createElement("h2", {}, group.title),
        createElement("div", { className: "buttons" },
          group.label !== null && createButton("Accept", () => acceptSuggestions([group]), "", "accept"),
          group.images.length > 1 && createButton("Label all…", () => mode.labelGroup(group)))),
      grid,
    ],

    assignLabel: ({ image }, label) => annotateImages([image], createAnnotation(label)),

    // Maps each shortcut to a button's text and handler. For tags, N has no button: it assigns `no TAG`.
    getActions({ image }) {
      const createHandler = (action) => () => annotateImages([image], { action });
      return {
        n: [image.tags === undefined && "None of these", createHandler("none")],
        s: ["Skip", createHandler("skip")],
        ...(["none", "exclude"].includes(image.action) && { k: ["Restore", createHandler("keep")] }),
        ...(image.action !== "exclude" && { x: ["Exclude", createHandler("exclude")] }),
      };
    },

    // Accepts `allGroups`, or if that is null, the tile's group. The viewer accepts only its own image.
    handleEnter({ image, group }, allGroups, isViewerOpen) {
      if (group.label === null) promptAndAnnotate([image]);
      else acceptSuggestions(isViewerOpen ? [{ ...group, images: [image] }] : allGroups ?? [group]);
    },

    labelGroup: (group) => group.title && promptAndAnnotate(group.images.filter(isPending)),

    async fetchBatch(preferRandom = false) {
      const { kind, images } = await callApi("select-batch", { prefer_random: preferRandom });
      const imagesByLabel = Map.groupBy(images, (image) => image.suggested_label);
      const groups = [...imagesByLabel].map(([label, groupImages]) => ({
        label,
        title: label !== null && formatSuggestion(label),
        images: groupImages,
      }));
      const [title, note] = BATCH_HEADINGS[kind];
      const acceptButton = groups.some((group) => group.title) &&
        createButton("Accept all the rest", () => acceptSuggestions(groups), "⇧↵", "accept");
      return {
        mode,
        kind,
        title,
        note,
        groups,
        tools: [acceptButton],
        fetchNext: () => mode.fetchBatch(),
        selectionMethod: kind === "random" ? kind : "chosen",
        isBlind: kind === "random",
      };
    },

    // `query` is stored in the browser's history. It has a `label` or `status` to list, or else a text
    // (`words`) or an image's index (`like`) to search by.
    async fetchSearchResults(title, query, offset = 0) {
      const { label = "", status = "", words: text, like: imageIndex } = query;
      const isList = Boolean(label || status);
      const { images, has_more: hasMore } = isList
        ? await callApi("list-images", { label, status, offset })
        : await callApi("search-images", { text, image_index: imageIndex, offset });
      const matchesQuery = (image) =>
        isList ? image.label === label && image.status === status : isPending(image);
      const fetchMore = () =>
        mode.fetchSearchResults(title, query, offset + images.filter(matchesQuery).length);
      const group = { label: null, title: formatCount(images.length, "image"), images };
      const note = isList
        ? "Most recent first. Select an image to change its annotation."
        : "Unlabelled images, most similar first. Label any of them.";
      return {
        mode: isList ? listMode : mode,
        title,
        note: images.length ? note : "No images found.",
        groups: images.length ? [group] : [],
        tools: [
          hasMore && createButton("More", () => page.loadView(fetchMore)),
          createButton("Back to labelling", () => page.openView({ name: "label" }), "L"),
        ],
        selectionMethod: isList ? "" : "chosen",
      };
    },
  };
  const listMode = {
    ...mode,
    getCaption: formatAnnotation,
    describeTile: ({ image }) => formatAnnotation(image),
  };
  return mode;
}
