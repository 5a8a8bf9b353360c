"""The single options and arguments that several commands share. `option_groups` has the rest."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

DEFAULT_STORE = Path("features")
DEFAULT_MODEL_DIRECTORY = Path("model")
DEFAULT_SWEEP_NAME = "latest"


def create_option(usage: str, help_text: str) -> Any:
    """Return a Typer option. `usage` is its flag and any metavar, such as "--store DIR" or "--json"."""
    flag, _, metavar = usage.partition(" ")
    return Option(flag, metavar=metavar or None, help=help_text)


Data = Annotated[
    Path, Argument(help="The image directory: one subdirectory per class, optionally under train/valid/test.")
]
Model = Annotated[Path, Argument(help="A model directory written by `cocktail export`.")]
Store = Annotated[Path, create_option("--store DIR", "The store directory, for feature caches and sweeps.")]
AnnotationStore = Annotated[
    Path,
    create_option(
        "--store DIR", "The store with the annotations, or with an older model's training manifest."
    ),
]
OutputDirectory = Annotated[Path, create_option("--out DIR", "The model directory to write.")]
Backbones = Annotated[
    str | None,
    create_option(
        "--backbones A,B",
        "Names or sets from `cocktail backbones`, hf://OWNER/MODEL or directories, each with an optional "
        "@SIZE. Default: the store's, or for a new store the set `default`.",
    ),
]
Engine = Annotated[
    str,
    create_option(
        "--engine auto|openvino|keras", "The inference engine. auto uses Keras on a GPU, else OpenVINO."
    ),
]
Formats = Annotated[
    str, create_option("--format A,B", "Export formats: keras, savedmodel, onnx, tflite, or only runtime.")
]
TargetAccuracy = Annotated[
    float | None,
    create_option(
        "--min-accuracy X",
        'Target accuracy, such as 0.98. The model predicts "unsure" as needed to reach it.',
    ),
]
SweepName = Annotated[str, create_option("--name NAME", "Also save the sweep under this name.")]
DryRun = Annotated[bool, create_option("--dry-run", "Show how the dataset is interpreted, and exit.")]
Json = Annotated[bool, create_option("--json", "Print one JSON document.")]


def split_names(text: str | None) -> list[str] | None:
    """Return the non-empty names in the comma-separated `text`, or None if `text` is None."""
    if text is None:
        return None
    return [name.strip() for name in text.split(",") if name.strip()]
