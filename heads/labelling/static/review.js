// The Review mode: the audit's findings, paginated. Each finding is a group of one or two images.
import { createButton, createElement, formatCount, formatPercent, getDisplayName } from "./dom.js";
import { callApi } from "./server.js";
import { formatAnnotation } from "./stage.js";

const KIND_NAMES = { suspect: "Label issues", conflict: "Conflicts", leak: "Leaks", duplicate: "Duplicates" };
const KIND_DESCRIPTIONS = {
  suspect: "The out-of-fold predictions for these images disagree with their labels.",
  conflict: "Each pair is an exact or near duplicate with two labels.",
  leak: "Each pair is an exact or near duplicate across two splits.",
  duplicate: "Each pair is an exact or near duplicate within one split.",
};

const formatLabels = (image) =>
  image.action === "exclude" ? formatAnnotation(image) : image.tags ?? formatAnnotation(image);

// Returns the fields of a finding that depend on the current labels.
const getMutableFields = ({ kind, suggestion, candidate_labels }) => ({ kind, suggestion, candidate_labels });

function formatSuggestion({ images, score, suggestion }) {
  const { label } = suggestion.annotation;
  if (images.length === 1) {
    return `${images[0].tags ? "Mark" : "Relabel"} as ${getDisplayName(label)} (${formatPercent(score)})`;
  }
  return label ? `Both are ${getDisplayName(label)}` : "Exclude the second";
}

// `page` has `saveAnnotations`, `promptForClass`, `loadView`, `openView` and `openGroupInViewer`.
export function createReviewMode(page) {
  // Saves `annotation` for `targetImage`. Any other image is kept, and restored if it was excluded,
  // so one image of a pair always remains.
  function resolveFinding(finding, targetImage, annotation) {
    const snapshot = { isResolved: finding.isResolved, ...getMutableFields(finding) };
    // Only the server can determine whether a new label resolves a conflict.
    const needsResponse = finding.images.length > 1 && annotation?.action === "label";
    const pairs = finding.images.map((image, index) => {
      const change = image === targetImage ? annotation : { action: "keep" };
      return [image, { ...change, paired_index: finding.images[1 - index]?.id ?? null }];
    });
    page.saveAnnotations(pairs, {
      needsResponse,
      onApply: () => (finding.isResolved = !needsResponse),
      onRevert: () => Object.assign(finding, snapshot),
      onResponse({ findings: openFindings = [] }) {
        const updated = openFindings.find(({ number }) => number === finding.number);
        finding.isResolved = !updated;
        if (updated) Object.assign(finding, getMutableFields(updated));
        return needsResponse || Boolean(updated);
      },
    });
  }

  function acceptSuggestion(finding) {
    const { suggestion } = finding;
    if (suggestion) resolveFinding(finding, finding.images[suggestion.position], suggestion.annotation);
  }

  const relabelImage = (finding, image, label) => resolveFinding(finding, image, { action: "label", label });
  const excludeImage = (finding, image) => resolveFinding(finding, image, { action: "exclude" });

  function createKindTab(kind, result) {
    const text = `${KIND_NAMES[kind]}: ${result.counts_by_kind[kind]}`;
    const tab = createButton(text, () => page.openView({ name: "review", kind }));
    tab.ariaPressed = kind === result.kind;
    return tab;
  }

  const mode = {
    isPending: (_, finding) => !finding.isResolved,

    getCaption(image, finding) {
      if (finding.isResolved) return formatLabels(image);
      return `Labelled ${formatLabels(image)}${finding.images.length > 1 ? `, in ${image.split}` : ""}`;
    },

    describeTile({ image, group: finding }) {
      if (finding.kind !== "suspect" || finding.isResolved) return formatLabels(image);
      return `${formatLabels(image)}, or ${getDisplayName(finding.suggestion.annotation.label)}?`;
    },

    summariseImages: (images) => [...new Set(images.map(formatLabels))].join(" / "),

    renderGroup(finding, grid) {
      const [image, otherImage] = finding.images;
      const acceptButton = finding.suggestion &&
        createButton(formatSuggestion(finding), () => acceptSuggestion(finding), "", "accept");
      const keepButton = createButton(otherImage ? "Keep both" : "Keep", () => resolveFinding(finding));
      const editButtons = otherImage ? [createButton("Fix one…", () => page.openGroupInViewer(finding))] : [
        createButton("Other…", () => page.promptForClass((label) => relabelImage(finding, image, label))),
        createButton("Exclude", () => excludeImage(finding, image)),
      ];
      return [
        otherImage && createElement("h2", {}, `${formatPercent(finding.score)} similar`),
        grid,
        createElement("div", { className: "buttons" }, acceptButton, keepButton, ...editButtons),
      ];
    },

    assignLabel: ({ image, group: finding }, label) => relabelImage(finding, image, label),

    getActions: ({ image, group: finding }) => ({
      k: ["Keep", () => resolveFinding(finding)],
      x: ["Exclude", () => excludeImage(finding, image)],
    }),

    handleEnter: ({ group: finding }) => finding.isResolved || acceptSuggestion(finding),

    // `shouldRerunAudit` requests a new audit of the current labels.
    async fetchFindings(kind = "", afterNumber = -1, shouldRerunAudit = false) {
      const body = { kind, after_number: afterNumber, rerun_audit: shouldRerunAudit };
      const result = await callApi("list-findings", body);
      const view = {
        mode,
        selectionMethod: "review",
        groups: result.findings,
        fetchNext: () => mode.fetchFindings(result.kind),
      };
      if (result.stage_title) {
        return { ...view, kind: "waiting", title: "Auditing…", note: result.stage_title };
      }
      const rerunAudit = () => page.loadView(() => mode.fetchFindings("", -1, true));
      const tools = [createButton("Audit again", rerunAudit)];
      if (result.error) return { ...view, title: "There is nothing to audit yet", note: result.error, tools };
      if (!view.groups.length) {
        const note = "An audit of the corrected labels may find more issues.";
        return { ...view, title: "Nothing is left to review", note, tools };
      }
      const openKinds = Object.keys(KIND_NAMES).filter((findingKind) => result.counts_by_kind[findingKind]);
      view.fetchNext = () => mode.fetchFindings(result.kind, view.groups.at(-1).number);
      const hasNextPage = result.counts_by_kind[result.kind] > view.groups.length;
      const findingCount = Object.values(result.counts_by_kind).reduce((a, b) => a + b);
      return {
        ...view,
        title: `${formatCount(findingCount, "finding")} to review`,
        note: KIND_DESCRIPTIONS[result.kind],
        tools: [
          ...openKinds.map((findingKind) => createKindTab(findingKind, result)),
          hasNextPage && createButton("Next page", () => page.loadView(view.fetchNext)),
        ],
      };
    },
  };
  return mode;
}
