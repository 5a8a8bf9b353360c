"""A labelling session: its setup, and the background work of embedding and auditing the images."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from featurestore.backbones.catalogue import BACKBONE_PRIORITY_ORDER
from featurestore.backbones.names import format_backbone_argument
from featurestore.backbones.recipe import Recipe
from featurestore.base.errors import CocktailError, DataError
from featurestore.base.labels import CLASS, NUMBER, TAGS
from featurestore.base.messages import Argument, Message
from featurestore.base.progress import SILENT, Progress, ProgressWithoutNotices, format_examples
from featurestore.base.text import sort_classes
from featurestore.dataset.annotations import check_annotation_column
from featurestore.dataset.classes import normalise_class_name
from featurestore.dataset.prompts import build_class_prompts
from featurestore.dataset.source import Source
from featurestore.dataset.targets import TARGETS
from featurestore.extraction.features import run_extraction
from featurestore.extraction.options import ExtractionOptions
from featurestore.extraction.request import Backbones
from featurestore.extraction.run_context import PartiallyLabelledDataset, open_partially_labelled_dataset
from featurestore.store.annotations import report_unapplied_annotations
from featurestore.store.directory import Store
from heads.audit.summary import audit_store
from heads.labelling.annotation_store import AnnotationStore
from heads.labelling.api import LabellingApi
from heads.labelling.collection import ImageCollection
from heads.labelling.feature_file import FeatureFile
from heads.labelling.review import Findings
from heads.labelling.tags import TagAnnotationStore
from heads.labelling.zero_shot import TagZeroShotEncoder, ZeroShotEncoder

INITIAL_ROW_COUNT = 64  # Enough images for a feature mean and a first batch, and only a few seconds of work.


class _PageProgress(ProgressWithoutNotices):
    """Forwards all progress, and also makes the title of the current stage available to the page."""

    api: LabellingApi | None = None

    def stage(self, title: str, total: int | None = None) -> None:
        if self.api:
            self.api.current_stage = title
        super().stage(title, total)

    def notice(self, text: str) -> None:
        self._progress.notice(text)

    def understood(self, lines: list[str]) -> None:
        self._progress.understood(lines)


class LabellingSession:
    """Runs the slow tasks behind the labelling page.

    Args:
        api: The page's API, which receives the results.
        dataset: The images, and the run that embeds them.
        store_lock: Holds the store's write lock, and is closed once the images are embedded.
        backbones: The requested backbones, or None.
        options: The extraction options.
        progress: Receives stages and notices.
    """

    def __init__(
        self,
        api: LabellingApi,
        dataset: PartiallyLabelledDataset,
        *,
        store_lock: ExitStack,
        backbones: Backbones,
        options: ExtractionOptions,
        progress: Progress,
    ) -> None:
        self.api = api
        self._dataset = dataset
        self._store_lock = store_lock
        self._backbones = backbones
        self._options = options
        self._progress = progress
        self._mark_saved_test_images()

    def _mark_saved_test_images(self) -> None:
        split_records = self.api.store.load_state("splits", SILENT) or {}
        for splits_by_hash in split_records.values():
            test_hashes = (image_hash for image_hash, split in splits_by_hash.items() if split == "test")
            self.api.collection.mark_test_images(test_hashes)

    def embed_images(self, search_duplicates: bool = True) -> None:
        """Embed all the images, optionally search them for duplicates, and release the store's write lock.

        The page can use each batch as it arrives. Labelled images and the random sample have priority.
        """
        run = self._dataset.run
        collection = self.api.collection
        self._load_backbones()
        with self.api.lock:
            has_priority = self.api.active_learner.y >= 0
        has_priority[collection.random_rows] = True
        other_rows = INITIAL_ROW_COUNT + np.argsort(~has_priority[INITIAL_ROW_COUNT:], kind="stable")
        other_hashes = [collection.hashes[row] for row in other_rows]
        for batch in run.stream_embeddings(collection.hashes[:INITIAL_ROW_COUNT], other_hashes):
            rows = np.array([collection.rows_by_hash[image_hash] for image_hash in batch.hashes])
            self.api.feature_file.write_rows(rows, batch.embeddings)
        if skipped := run.build_summary().skipped:
            example = f"{skipped[0].path}: {skipped[0].reason}"
            self._progress.notice(f"Skipped images: {len(skipped)}. The first is {example}.")
        if search_duplicates:
            readable_images = run.mark_duplicates(collection.images)
            with self.api.lock:
                collection.update_groups(readable_images)
        self.api.is_embedding = False
        self._store_lock.close()

    def _load_backbones(self) -> None:
        """Load the backbones that were requested by name, or else the best-ranked available one of a set."""
        run = self._dataset.run
        if run.named_backbones:
            run.load_backbones(run.recipes)
            return
        for name in sorted(run.recipes, key=_get_prior_rank):
            run.load_backbones([] if run.completion_by_backbone else [name])
        self._backbones = list(run.completion_by_backbone)

    def run_audit(self) -> None:
        """Audit the current labels, and pass the findings or an error message to the page.

        This runs `cocktail features` and `cocktail audit`, so the splits are those that `fit` will use.
        """
        api = self.api
        progress = ProgressWithoutNotices(self._progress)
        min_label_count = 2 if self._dataset.listing.task == CLASS else 1
        result: Findings | str = "An audit requires labelled images of at least two classes, or one tag."
        try:
            if len(api.annotation_store.count_labels().keys() - {""}) >= min_label_count:
                options = ExtractionOptions(
                    weights=self._options.weights,
                    engine=self._options.engine,
                    precision=self._options.precision,
                    replace_saved_backbones=False,
                )
                run_extraction(self._dataset.source, api.store, self._backbones, options, progress)
                result = Findings(audit_store(api.store.directory, progress=progress), api.collection.images)
        except CocktailError as error:
            result = str(error)
        with api.lock:
            self._mark_saved_test_images()
            api.findings = result
            api.current_stage = ""
            api.audit_requested.clear()


@contextmanager
def open_labelling_session(
    data: str | Path | Source,
    store: Store,
    backbones: Backbones,
    *,
    classes: Sequence[str],
    options: ExtractionOptions,
    progress: Progress,
) -> Iterator[LabellingSession]:
    """Yield a labelling session, whose images are not embedded yet.

    Args:
        data: The data directory, or a `Source`.
        store: The store for the embeddings and annotations.
        backbones: The backbones to use. None means those in `options.weights`, or else the store's best.
        classes: The class or tag names to add.
        options: The extraction options.
        progress: Receives the dataset preview, stages and notices.

    Raises:
        DataError: If the labels are numeric, or come from directories that do not appear to be classes.
    """
    if backbones is None and options.weights:
        backbones = list(options.weights)
    elif backbones is None and (recipe := _find_best_stored_recipe(store)):
        name = format_backbone_argument(recipe)
        uses_local_weights = recipe.weights.is_local and name == recipe.backbone and recipe.catalogue_entry
        weights = {recipe.backbone: recipe.weights.source} if uses_local_weights else None
        backbones = [name]
        options = replace(options, weights=weights)
    page_progress = _PageProgress(progress)
    with ExitStack() as store_lock:
        dataset = store_lock.enter_context(
            open_partially_labelled_dataset(data, store, backbones, options, page_progress)
        )
        images = dataset.listing.images
        task = dataset.listing.task
        if task == NUMBER:
            raise DataError(
                "The labelling page does not support regression. To treat numeric labels as classes, pass ",
                Argument("task", CLASS),
            )
        annotation_store = _open_annotation_store(dataset, store, classes, progress)
        dataset_classes = TARGETS[task].count_labels(image.label for image in images)
        prompts = build_class_prompts({*annotation_store.names, *dataset_classes}, dataset.source)
        with tempfile.TemporaryFile(dir=store.directory) as temporary_file:
            collection = ImageCollection(images)
            feature_file = FeatureFile(temporary_file, len(collection.hashes))
            encoder_type = TagZeroShotEncoder if task == TAGS else ZeroShotEncoder
            api = LabellingApi(
                data_directory=dataset.source.directory,
                store=store,
                collection=collection,
                annotation_store=annotation_store,
                feature_file=feature_file,
                text_encoder=encoder_type(feature_file, prompts, progress),
            )
            page_progress.api = api
            yield LabellingSession(
                api,
                dataset,
                store_lock=store_lock,
                backbones=backbones,
                options=options,
                progress=page_progress,
            )


def _open_annotation_store(
    dataset: PartiallyLabelledDataset, store: Store, classes: Sequence[str], progress: Progress
) -> AnnotationStore:
    """Load the annotations, check them against `dataset`, and add `classes`."""
    listing = dataset.listing
    data_directory = dataset.source.directory
    store_type = TagAnnotationStore if listing.task == TAGS else AnnotationStore
    annotation_store = store_type(store, data_directory, listing.images, listing.label_column)
    annotations = annotation_store.annotations
    check_annotation_column(listing, annotations.values(), store.annotation_file)
    matched = {index: annotation for index, annotation in annotations.items() if index >= 0}
    report_unapplied_annotations(annotations.values(), matched, listing.images, data_directory, progress)
    if not matched:
        _check_directory_labels(dataset, classes)
    if removed_names := annotation_store.initialise_classes(classes):
        progress.notice(
            Message(
                "Ignoring names in ",
                Argument("classes"),
                f" that were renamed, merged or removed: {format_examples(removed_names)}. "
                "You can add them again on the page.",
            )
        )
    return annotation_store


def _get_prior_rank(backbone: str) -> int:
    return (
        BACKBONE_PRIORITY_ORDER.index(backbone)
        if backbone in BACKBONE_PRIORITY_ORDER
        else len(BACKBONE_PRIORITY_ORDER)
    )


def _find_best_stored_recipe(store: Store) -> Recipe | None:
    """Return the recipe of the best-ranked backbone that has been run on all of the store's images."""
    manifest = store.load_manifest(SILENT)
    names = [
        name
        for name in manifest.recipes
        if name in manifest.unlabelled_counts or store.get_cache_file(name).exists()
    ]
    return Recipe.from_json(manifest.recipes[min(names, key=_get_prior_rank)]) if names else None


def _check_directory_labels(dataset: PartiallyLabelledDataset, classes: Sequence[str]) -> None:
    """Raise `DataError` if directories such as `2024` and `2025` may have been mistaken for classes."""
    labels = sort_classes(image.label for image in dataset.listing.images)
    source = dataset.source
    if source.tables or source.classes_from or "" in labels:
        return
    if len(labels) == 1 or (
        classes and set(map(normalise_class_name, classes)).isdisjoint(map(normalise_class_name, labels))
    ):
        raise DataError(
            f"Every image in {source.directory} is labelled by its directory: {format_examples(labels)}. "
            "If those are not classes, pass ",
            Argument("classes_from", "none"),
            ". If they are, pass ",
            Argument("classes_from", 1),
            ".",
        )
