"""A requested change to one image's annotation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AnnotationChange:
    """One action on one image.

    Attributes:
        image_index: The image's index in the listing.
        action: LABEL, NONE, EXCLUDE, SKIP or KEEP.
        label: The new label, if `action` is LABEL.
        expected_version: The annotation's version when the page displayed it. This prevents overwriting an
            annotation that another tab has made since.
        like: In the review of a pair, the other image's index.
    """

    image_index: int
    action: str
    label: str = ""
    expected_version: str = ""
    paired_index: int | None = None
