"""`cocktail features`: updates a store to match a dataset, computing only the missing embeddings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from featurestore.backbones.specification import Backbone
from featurestore.base.arguments import check_argument_types
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.source import Source
from featurestore.extraction.embedding import embed_remaining_images
from featurestore.extraction.loading import load_backbones
from featurestore.extraction.options import ExtractionOptions
from featurestore.extraction.publish import publish_caches
from featurestore.extraction.request import Backbones
from featurestore.extraction.run import Extraction
from featurestore.extraction.run_context import open_run
from featurestore.extraction.summary import build_summary
from featurestore.store.directory import DEFAULT_STORE, Store


@check_argument_types
def extract_features(
    data: str | Path | Source,
    store: str | Path = DEFAULT_STORE,
    backbones: Sequence[str | Backbone] | None = None,
    *,
    weights: Mapping[str, str | Path] | None = None,
    engine: str = "auto",
    precision: str = "auto",
    framing: str | None = None,
    views: int | None = None,
    test_share: float | None = None,
    forget: bool = False,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> Extraction:
    """Embed a dataset's images, and write a cache for each backbone to `store`.

    Only missing embeddings are computed. Unlabelled images are embedded too, and their caches are written
    once a later run finds labels. The store saves `backbones`, the options of a `Source`, `framing`, `views`
    and `test_share`, and a later run that omits them uses the saved values.

    Args:
        data: A directory of class directories, or a `Source` that adds labels, exclusions or descriptions.
        store: The store's directory.
        backbones: Backbone names, set names or `Backbone` objects. None updates the backbones that the store
            has saved and contains, or else runs the default set.
        weights: Local weight files, by backbone name.
        engine: The inference engine. "auto" selects one for this machine.
        precision: "auto", "f32" or "int8".
        framing: How an image is fitted to a backbone's square input.
        views: The number of augmentations to embed for each training image, from 0 to 50.
        test_share: The fraction of images to hold out for testing, if the dataset has no test split.
        forget: Whether to reset the saved options instead of reusing them.
        scheduler: The address of a Dask scheduler, to compute on a cluster.
        progress: Receives stages, steps and notices.

    Returns:
        A summary of the dataset and of what was computed.

    Raises:
        CocktailError: If an argument or the dataset is invalid, or a named backbone cannot be loaded.
    """
    options = ExtractionOptions(
        weights=weights,
        engine=engine,
        precision=precision,
        framing=framing,
        views=views,
        test_share=test_share,
        forget=forget,
        scheduler=scheduler,
    )
    return run_extraction(data, Store(store), backbones, options, progress)


def run_extraction(
    data: str | Path | Source,
    store: Store,
    backbones: Backbones,
    options: ExtractionOptions,
    progress: Progress,
) -> Extraction:
    """Compute the missing embeddings and, if the images have labels, publish the caches."""
    with open_run(data, store, backbones, options, progress) as run:
        loaded = load_backbones(run, run.recipes)
        embedded = embed_remaining_images(loaded)
        return publish_caches(embedded) if run.dataset.is_labelled else build_summary(embedded)
