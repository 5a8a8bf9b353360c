"""The options of feature extraction."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter

from cocktail_terminal.options import Engine, create_option


@dataclass(frozen=True)
class EmbeddingOptions:
    """The options of every command that computes embeddings into a store."""

    prompts_file: Annotated[
        Path | None,
        create_option("--describe FILE", "A file of class prompts, with lines such as `NG: a cracked tile`."),
    ] = None
    weight_assignments: Annotated[
        list[str] | None, create_option("--weights NAME=FILE", "Load backbone NAME's weights from FILE.")
    ] = None
    engine: Engine = "auto"
    precision: Annotated[
        str,
        create_option(
            "--precision auto|f32|int8",
            "auto uses int8 or 16 bits where that is faster and the features stay close to f32.",
        ),
    ] = "auto"
    reset_saved_options: Annotated[
        bool,
        create_option(
            "--forget", "Reset the store's saved backbones, input files, --test-share, --framing and --views."
        ),
    ] = False

    def build_kwargs(self) -> dict[str, Any]:
        """Return the library's keyword arguments. `prompts_file` is passed in the `Source` instead."""
        return {
            "weights": self._parse_weight_files(),
            "engine": self.engine,
            "precision": self.precision,
            "forget": self.reset_saved_options,
        }

    def _parse_weight_files(self) -> dict[str, str]:
        """Return the file for each backbone name, from the NAME=FILE values of `--weights`."""
        weight_files: dict[str, str] = {}
        for assignment in self.weight_assignments or ():
            name, _, file = assignment.partition("=")
            if not file or weight_files.get(name, file) != file:
                raise BadParameter("write NAME=FILE, once for each backbone.", param_hint="--weights")
            weight_files[name] = file
        return weight_files


@dataclass(frozen=True)
class ExtractionOptions(EmbeddingOptions):
    """The options of feature extraction for a head search."""

    framing: Annotated[
        str | None,
        create_option(
            "--framing squash|crop|pad",
            "How images are made square. Default: the store's last value, or squash.",
        ),
    ] = None
    augmentation_count: Annotated[
        int | None,
        create_option(
            "--views N", "Augmentations per training image. Default: the store's last value, or 0."
        ),
    ] = None
    test_fraction: Annotated[
        float | None,
        create_option(
            "--test-share X",
            "Fraction of images to hold out for testing; 0 trains on all. "
            "Default: the store's last value, or 0.15 if that gives at least 50 images.",
        ),
    ] = None
    scheduler_address: Annotated[
        str | None,
        create_option("--scheduler ADDRESS", "Extract features on the Dask cluster with this scheduler."),
    ] = None

    def build_kwargs(self) -> dict[str, Any]:
        """Return the keyword arguments of `extract_features`."""
        return super().build_kwargs() | {
            "framing": self.framing,
            "views": self.augmentation_count,
            "test_share": self.test_fraction,
            "scheduler": self.scheduler_address,
        }
