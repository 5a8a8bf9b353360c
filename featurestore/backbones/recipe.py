"""A recipe: everything that an image's embedding depends on, other than the image's bytes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from featurestore.backbones.catalogue import CATALOGUE
from featurestore.backbones.specification import (
    CUSTOM_MODEL,
    KERAS_APPLICATION_PREFIX,
    KERAS_HUB,
    Backbone,
    Pooling,
    Weights,
)
from featurestore.backbones.stored import (
    REVISION,
    STORED_DECODE,
    STORED_POOLING_BY_POOLING_AND_REVISION,
    STORED_RESIZE_BY_FRAMING,
    StoredRecipe,
    parse_stored_pooling,
    parse_stored_resize,
)
from featurestore.base.digest import compute_digest, get_cached_file_digest
from featurestore.base.errors import BackboneError
from featurestore.base.messages import Argument
from featurestore.images.decoding_options import DecodingOptions
from featurestore.images.resize import Frame

FRAMINGS = ("squash", "crop", "pad")


@dataclass(frozen=True)
class Recipe:
    """A backbone with its weights, preprocessing and precision.

    The stored keys are independent of these field names. A new field affects `id` only once it is added to
    `to_dict`, `from_dict` and `StoredRecipe`.
    """

    backbone: str
    weights: Weights
    size: int
    # The embedding width: the pooled output, then the mean patch of each of `blocks`, all equally wide.
    width: int
    pooling: Pooling
    framing: str = "squash"
    precision: str = "f32"  # f32, bf16, f16 or int8. A device without bf16 or f16 falls back to f32.
    quantised_model_hash: str = ""  # For int8: the hash of the calibrated model, which is saved in the store.
    revision: int = REVISION
    blocks: tuple[int, ...] = ()
    # For int8: whether every CPU produces the same embeddings. Before store format 4, some saturated.
    is_portable: bool = False
    white_level: int = 0  # The white level of 16-bit files, if the dataset uses fewer bits.

    @cached_property
    def id(self) -> str:
        """A digest that is equal for recipes that produce equal embeddings.

        Weights are identified by hash, not by path, so that moving the file recomputes nothing.
        """
        without_source = replace(self, weights=replace(self.weights, source=""))
        return compute_digest(without_source.to_dict())[:16]

    @property
    def decoding(self) -> DecodingOptions:
        """The options with which images are decoded for this recipe."""
        return DecodingOptions(white_level=self.white_level)

    @property
    def directory_name(self) -> str:
        """The name of the directories that hold this recipe's shards or models."""
        return f"{self.backbone}-{self.id}"

    @property
    def f32_recipe(self) -> "Recipe":
        """This recipe in f32."""
        return replace(self, precision="f32", quantised_model_hash="", is_portable=False)

    def to_int8(self, model_hash: str = "") -> "Recipe":
        """Return this recipe in int8, for the calibrated model with `model_hash`.

        Without `model_hash`, the result's `directory_name` is that of the calibrated model's directory.
        """
        return replace(self, precision="int8", quantised_model_hash=model_hash, is_portable=True)

    @property
    def frame(self) -> Frame:
        """The size and framing of the backbone's input."""
        return Frame(self.size, self.framing)

    @property
    def block_offsets(self) -> tuple[int, ...]:
        """The offsets of the feature blocks in an embedding, from 0 to `width` inclusive."""
        block_count = len(self.blocks)
        if self.pooling != "none":
            block_count += 1
        return tuple(range(0, self.width + 1, self.width // block_count))

    @property
    def catalogue_entry(self) -> Backbone | None:
        """The catalogue's entry for this backbone, whatever this recipe's size and weights."""
        return CATALOGUE.get(self.backbone.partition("@")[0])

    @property
    def megabytes(self) -> float | None:
        """The size of the weights in an exported file, or None if it is unknown."""
        entry = self.catalogue_entry
        if entry and entry.megabytes:
            depth_fraction = self.blocks[-1] / entry.blocks[-1] if entry.blocks and self.blocks else 1
            return entry.megabytes * depth_fraction
        file = Path(self.weights.source)
        return file.stat().st_size / 1e6 if self.weights.is_local and file.is_file() else None

    @property
    def can_be_truncated(self) -> bool:
        """Whether the network can be truncated at an inner block."""
        return bool(self.blocks) and self.weights.architecture != CUSTOM_MODEL

    def truncate_blocks(self, block_count: int) -> "Recipe":
        """Return the recipe of the network that outputs only the first `block_count` of `blocks`."""
        return replace(
            self, pooling="none", blocks=self.blocks[:block_count], width=self.block_offsets[block_count]
        )

    @property
    def layer_name(self) -> str:
        """The backbone's layer name in a Keras model. TensorFlow does not allow `@` in names."""
        return self.backbone.replace("@", "-at-")

    def replace_framing(self, framing: str) -> "Recipe":
        """Return this recipe with `framing`, which must be one of `FRAMINGS`."""
        if framing not in FRAMINGS:
            raise BackboneError(f"Unknown framing {framing!r}. Choose from {', '.join(FRAMINGS)}.")
        return replace(self, framing=framing)

    def to_dict(self) -> dict[str, Any]:
        """Return the serialised form, from which `id` is computed. Its keys must never change."""
        # These are omitted when unset, so that recipes that do not use them keep their ids.
        optional_items = {
            "quantised": self.quantised_model_hash,
            "blocks": self.blocks,
            "portable": self.is_portable,
            "white": self.white_level,
        }
        return {
            "backbone": self.backbone,
            "weights": {
                "architecture": self.weights.architecture,
                "source": self.weights.source,
                "hash": self.weights.hash,
                "mean": self.weights.mean,
                "std": self.weights.std,
            },
            "size": self.size,
            "width": self.width,
            "pooling": STORED_POOLING_BY_POOLING_AND_REVISION[self.pooling, self.revision],
            "precision": self.precision,
            **{key: value for key, value in optional_items.items() if value},
            "decode": STORED_DECODE,
            "resize": STORED_RESIZE_BY_FRAMING[self.framing],
        }

    def to_json(self) -> str:
        """Return the serialised form as JSON."""
        return json.dumps(self.to_dict())

    @staticmethod
    def from_dict(document: dict[str, Any]) -> "Recipe":
        """Return the recipe that `to_dict` serialised as `document`. Unknown keys are ignored.

        Raises:
            KeyError: If `pooling` or `resize` is missing or has an unknown value.
            msgspec.ValidationError: If another required key is missing, or a value has the wrong type.
        """
        pooling, revision = parse_stored_pooling(document["pooling"])
        framing = parse_stored_resize(document["resize"])
        validated = msgspec.convert(document, StoredRecipe)
        weights = validated["weights"]
        return Recipe(
            backbone=validated["backbone"],
            weights=Weights(
                architecture=weights["architecture"],
                source=weights["source"],
                hash=weights["hash"],
                mean=weights["mean"],
                std=weights["std"],
            ),
            size=validated["size"],
            width=validated["width"],
            pooling=pooling,
            framing=framing,
            precision=validated.get("precision", "f32"),
            quantised_model_hash=validated.get("quantised", ""),
            revision=revision,
            blocks=validated.get("blocks", ()),
            is_portable=validated.get("portable", False),
            white_level=validated.get("white", 0),
        )

    @staticmethod
    def from_json(text: str) -> "Recipe":
        """Return the recipe that `to_json` serialised as `text`."""
        return Recipe.from_dict(json.loads(text))


def make_recipe(backbone: Backbone, weights_file: Path | None = None) -> Recipe:
    """Return the recipe of `backbone`, with its default weights or with those in a local `weights_file`."""
    weights = backbone.weights if weights_file is None else _describe_local_weights(backbone, weights_file)
    width = backbone.width * (1 + len(backbone.blocks))
    return Recipe(backbone.name, weights, backbone.size, width, backbone.pooling, blocks=backbone.blocks)


def _describe_local_weights(backbone: Backbone, file: Path) -> Weights:
    """Return the `Weights` of a local `file`, whose extension determines its layout."""
    file = file.expanduser().absolute()
    if not file.is_file():
        raise BackboneError(f"The weights file for {backbone.name}, {file}, does not exist. Check the path.")
    if backbone.weights.architecture in (KERAS_HUB, CUSTOM_MODEL):
        raise BackboneError(f"{backbone.name} includes its own weights. Remove it from ", Argument("weights"))
    layout_by_suffix = {
        suffix: layout
        for layout in filter(None, (backbone.weights, backbone.keras_layout))
        for suffix in (
            (".h5", ".keras")
            if layout.architecture.startswith(KERAS_APPLICATION_PREFIX)
            else (".safetensors",)
        )
    }
    if file.suffix not in layout_by_suffix:
        raise BackboneError(
            f"{backbone.name} cannot load {file}. Pass a {' or '.join(layout_by_suffix)} file "
            f"with the layout of {backbone.weights.source.partition('@')[0]}."
        )
    return replace(
        layout_by_suffix[file.suffix], source=str(file), hash=f"sha256:{get_cached_file_digest(file)}"
    )


def get_shared_decoding(recipes: Iterable[Recipe]) -> DecodingOptions:
    """Return the decoding options of `recipes`. Those of one run or model have the same white level."""
    return DecodingOptions(white_level=max((recipe.white_level for recipe in recipes), default=0))
