"""Image records and listings: the metadata that is known before decoding. Also parses split names."""

import re
from dataclasses import dataclass, field

from featurestore.base.labels import CLASS
from featurestore.base.splits import SPLITS
from featurestore.images.decoding_options import DEFAULT_DECODING, DecodingOptions

# Group 1 is a prefix. Groups 2 to 4 are the splits, in the order of `SPLITS`.
_SPLIT_NAME_PATTERN = re.compile(
    r"(?:([a-z]+)[ _-])?(?:(train|training)|(val|valid|validation|dev)|(test|testing))"
    r"(?:[ _-]?(?:set|data|images|imgs|photos|jpg|png|\d+))?"
)


def parse_split_name(name: str) -> str | None:
    """Return the split for a name such as `Training`, `val`, `test_set`, `seg_train` or `test1`, or None."""
    match = _SPLIT_NAME_PATTERN.fullmatch(name.strip().lower())
    return SPLITS[match.lastindex - 2] if match and match.lastindex else None


def get_split_prefix(name: str) -> str:
    """Return the prefix of a split name, such as `seg` for `seg_train`, or "" if there is none."""
    match = _SPLIT_NAME_PATTERN.fullmatch(name.strip().lower())
    return name.strip()[: len(match[1] or "")] if match else ""


def find_split_in_text(text: str) -> str:
    """Return the split that a word in `text` names, as in `isValid`, or "" unless there is exactly one."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", text)
    splits = {split for word in words if (split := parse_split_name(word))}
    return splits.pop() if len(splits) == 1 else ""


@dataclass(frozen=True, slots=True)
class ImageRecord:
    """The metadata of one image.

    Attributes:
        path: The path relative to the data directory, with `/` separators.
        label: The label, encoded as in `featurestore.base.labels`, or "" if the image is unlabelled.
        split: "train", "valid" or "test". Empty until one is assigned, unless the user defined it.
        group: Shared by images that must stay in one split, such as those of one subject, or "".
        hash: The hash of the file's content, or "" until it is computed.
        copies: An ID shared by the image and its duplicates, or "" if it has none.
    """

    path: str
    label: str
    split: str = ""
    group: str = ""
    hash: str = ""
    copies: str = ""

    @property
    def identity(self) -> str:
        """A key that is equal for duplicates. For external caches, which have no hashes, it is the path."""
        return self.copies or self.hash or self.path


@dataclass(frozen=True)
class SkippedFile:
    """A file that is not used, and the reason."""

    path: str
    reason: str


@dataclass(frozen=True)
class Listing:
    """The images of a dataset, and how they were read.

    Attributes:
        images: The usable images.
        skipped: The files that could not be used.
        excluded: The paths that the user excluded.
        origins: A description of the source of the labels, splits and groups, under those keys.
        decoding: How to decode the images, including the white level of 16-bit files.
        task: "class", "tags" or "number".
        unlabelled_images: The images without a label, if they are known.
        label_column: The header of the label column, if the labels come from one.
        other_columns: The headers of the table's other columns.
        from_table: Whether the labels come from a table, either passed or discovered.
        annotated_tags: The tags that have a 0/1 column. None if the tables list each image's tags,
            in which case all other tags are absent.
    """

    images: list[ImageRecord]
    skipped: list[SkippedFile] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)
    decoding: DecodingOptions = DEFAULT_DECODING
    task: str = CLASS
    unlabelled_images: list[ImageRecord] = field(default_factory=list)
    label_column: str = ""
    other_columns: tuple[str, ...] = ()
    from_table: bool = False
    annotated_tags: frozenset[str] | None = frozenset()

    @property
    def is_labelled(self) -> bool:
        """Whether every image has a label. Unless the listing is partial, either all do or none does."""
        return all(image.label for image in self.images)
