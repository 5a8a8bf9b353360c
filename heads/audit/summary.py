"""Audit a dataset from its feature caches alone: duplicates, leaks, label conflicts and label issues."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from featurestore.base.arguments import check_argument_types
from featurestore.base.labels import CLASS
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.annotations import is_finding_open, match_annotations, read_annotations
from featurestore.dataset.records import ImageRecord
from featurestore.dataset.targets import TARGETS
from featurestore.store.directory import DEFAULT_STORE, Store
from featurestore.store.join import Features, read_features
from heads.audit.detection import audit_examples
from heads.audit.exclusions import add_exclusions
from heads.sweeps.examples import build_examples


@dataclass(frozen=True)
class DuplicatePair:
    """Two images that are duplicates or near-duplicates."""

    keep: ImageRecord  # The one in the later split, so that the held-out splits stay unchanged.
    copy: ImageRecord
    similarity: float  # The cosine similarity of their features.
    wrong: ImageRecord | None = (
        None  # If their labels differ: the one that is probably mislabelled, if either is.
    )


@dataclass(frozen=True)
class SuspectedLabel:
    """An image that is probably mislabelled."""

    photo: ImageRecord
    likely: str  # The label predicted by heads that did not train on this image.
    probability: float  # Of the predicted label.
    label_probability: float  # Of the image's current label.


@dataclass(frozen=True)
class Audit:
    """The problems found in a dataset, as `audit_store` returns them.

    Attributes:
        photos: The number of images.
        duplicates: The duplicate pairs within one split, most similar first.
        leaks: The duplicate pairs across splits, most similar first.
        suspects: The probably mislabelled images of the train and validation splits, most confident first.
        paths: The paths of all the images.
        task: The kind of labels: "class", "tags" or "number".
    """

    photos: int
    duplicates: list[DuplicatePair]
    leaks: list[DuplicatePair]
    suspects: list[SuspectedLabel]
    paths: Collection[str] = ()
    task: str = CLASS

    def format_label(self, label: str) -> str:
        """Return `label` formatted for display."""
        return TARGETS[self.task].format_label(label)

    def __repr__(self) -> str:
        return (
            f"<Audit of {self.photos} images: {len(self.duplicates)} duplicates, {len(self.leaks)} leaks, "
            f"{len(self.suspects)} label issues>"
        )

    @property
    def conflicts(self) -> list[DuplicatePair]:
        """The leaks and duplicates whose labels differ."""
        return [pair for pair in self.leaks + self.duplicates if pair.keep.label != pair.copy.label]

    @property
    def exclusions(self) -> list[str]:
        """The paths to exclude. None is a test image, since excluding those would inflate the test score."""
        mislabelled = {issue.photo for issue in self.suspects}
        mislabelled |= {pair.wrong for pair in self.conflicts if pair.wrong}
        redundant = {pair.copy for pair in self.duplicates + self.leaks if pair.keep.label == pair.copy.label}
        return sorted({image.path for image in mislabelled | redundant if image.split != "test"})

    def write_exclusions(self, file: str | Path) -> None:
        """Append `exclusions` to the list in `file`, creating it if necessary.

        Existing lines are kept, because an audit cannot see the images that they already exclude.

        Raises:
            CocktailError: If `file` exists and is not a list of images.
        """
        add_exclusions(Path(file).expanduser(), self.exclusions, self.paths)


@check_argument_types
def audit_store(
    store: str | Path = DEFAULT_STORE, backbones: Sequence[str] | None = None, *, progress: Progress = SILENT
) -> Audit:
    """Find duplicates, leaks between splits and probably wrong labels. This is `cocktail audit`.

    Args:
        store: The directory that holds the feature caches.
        backbones: The caches to use. Defaults to all of them.
        progress: Receives stages and notices.

    Returns:
        The findings, without those that the store's annotations have already resolved.

    Raises:
        CocktailError: If the store cannot be read, or its train split has too few classes.
    """
    progress.stage("Reading features")
    return audit_features(read_features(store, backbones, progress), progress, Store(store))


def audit_features(features: Features, progress: Progress = SILENT, store: Store | None = None) -> Audit:
    """Audit `features`, omitting the findings that the annotations in `store` have resolved."""
    images = features.photos
    examples = build_examples(features)
    annotation_by_index = match_annotations(images, read_annotations(store.annotation_file)) if store else {}

    def needs_review(index: int, other_index: int | None = None) -> bool:
        other_image = None if other_index is None else images[other_index]
        return is_finding_open(annotation_by_index.get(index), other_image)

    findings = audit_examples(examples, progress)
    pairs = []
    for kept, duplicate, similarity, mislabelled in findings.pairs:
        if needs_review(kept, duplicate) or needs_review(duplicate, kept):
            mislabelled_image = None if mislabelled is None else images[mislabelled]
            pairs.append(DuplicatePair(images[kept], images[duplicate], similarity, mislabelled_image))
    return Audit(
        photos=len(images),
        duplicates=[pair for pair in pairs if pair.keep.split == pair.copy.split],
        leaks=[pair for pair in pairs if pair.keep.split != pair.copy.split],
        suspects=[
            SuspectedLabel(
                images[issue.sample_index], issue.suggested_label, issue.probability, issue.label_probability
            )
            for issue in findings.label_issues
            if needs_review(issue.sample_index)
        ],
        paths=[image.path for image in images],
        task=features.task,
    )
