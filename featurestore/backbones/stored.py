"""The serialised form of a recipe, as caches, manifests and model directories store it.

Embeddings are keyed by a digest of this form. Its keys and string values are therefore identifiers: never
display, parse or reword them. A change to the pixels that decoding or resizing produces needs a new revision,
with new identifiers, unless `store/migration.py` recomputes the affected embeddings.
"""

from typing import NotRequired, TypedDict

from featurestore.backbones.specification import Channels, Pooling

REVISION = 1
STORED_DECODE = "upright sRGB on white, JPEG reduced to no less than 600"
STORED_RESIZE_BY_FRAMING = {
    framing: f"{framing}, bicubic, antialiased" for framing in ("squash", "crop", "pad")
}
STORED_POOLING_BY_POOLING_AND_REVISION: dict[tuple[Pooling, int], str] = {
    ("average", 1): "average",
    ("token+average", 1): "class token and mean patch",
    # Embeddings of revision 0 may be incorrect, so no new recipe has this value.
    ("token+average", 0): "class token, mean patch",
    ("attention", 1): "attention",
    ("by-shape", 1): "average, after any class token",
    ("none", 1): "none",
}


class StoredWeights(TypedDict):
    """The schema of serialised `Weights`. These keys must never change."""

    architecture: str
    source: str
    hash: str
    mean: Channels
    std: Channels


class StoredRecipe(TypedDict):
    """The schema of a serialised `Recipe`, without `decode`, which is never read. Keys must never change."""

    backbone: str
    weights: StoredWeights
    size: int
    width: int
    pooling: str
    precision: NotRequired[str]
    quantised: NotRequired[str]
    blocks: NotRequired[tuple[int, ...]]
    portable: NotRequired[bool]
    white: NotRequired[int]
    resize: str


def parse_stored_pooling(stored_pooling: str) -> tuple[Pooling, int]:
    """Return the pooling and the revision that `stored_pooling` identifies, or raise `KeyError`."""
    inverse = {value: key for key, value in STORED_POOLING_BY_POOLING_AND_REVISION.items()}
    return inverse[stored_pooling]


def parse_stored_resize(stored_resize: str) -> str:
    """Return the framing that `stored_resize` identifies, or raise `KeyError`."""
    inverse = {value: key for key, value in STORED_RESIZE_BY_FRAMING.items()}
    return inverse[stored_resize]
