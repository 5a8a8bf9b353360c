"""Tags that a dataset does not annotate. They are unknown, which is not the same as absent."""

from collections.abc import Iterable
from dataclasses import replace

from featurestore.base.labels import TAGS, decode_tags, encode_tags
from featurestore.base.progress import Progress, format_examples
from featurestore.dataset.classes import normalise_class_name
from featurestore.dataset.records import Listing


def mark_unannotated_tags(listing: Listing, model_tags: Iterable[str], progress: Progress) -> Listing:
    """Return `listing` with each of `model_tags` that it does not annotate marked unknown on every image."""
    if listing.task != TAGS or listing.annotated_tags is None:
        return listing
    parsed_labels = {label: decode_tags(label) for label in {image.label for image in listing.images}}
    # Labels can also name tags that have no column: those from the store's annotations.
    labelled_tags = {tag for present, unknown in parsed_labels.values() for tag in (*present, *unknown)}
    annotated_keys = {normalise_class_name(tag) for tag in listing.annotated_tags | labelled_tags}
    missing_tags = sorted({tag for tag in model_tags if normalise_class_name(tag) not in annotated_keys})
    if not missing_tags:
        return listing
    progress.notice(
        f"Tags with no 0/1 values in these labels are unknown, and ignored: {format_examples(missing_tags)}."
    )
    labels = {
        label: encode_tags(present, [*unknown, *missing_tags])
        for label, (present, unknown) in parsed_labels.items()
    }
    return replace(listing, images=[replace(image, label=labels[image.label]) for image in listing.images])
