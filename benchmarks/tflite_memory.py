"""Measure the peak memory of `cocktail export --format tflite`, relative to the size of the weights."""

from benchmarks.datasets import subsample_dataset
from benchmarks.process import COCKTAIL, run_command
from benchmarks.tables import Table
from benchmarks.workspace import SIGLIP, Step, Workspace

_CLASSES = "dress", "shoes"
_IMAGES_PER_CLASS = 7  # int8 needs 12 training images. More would only slow down feature extraction.

_TABLE = Table("TFLite export", "`model.tflite`", "Time", "Peak memory", "Peak over float weights")


def benchmark_tflite_memory(workspace: Workspace, backbone: str = SIGLIP) -> None:
    """Print the rows of a float and an int8 export of `backbone`, each as a whole process."""
    with workspace.create_temporary_directory() as directory:
        images = directory / "images"
        for name in _CLASSES:
            subsample_dataset(workspace.data / "clothing" / "train" / name, images / name, _IMAGES_PER_CLASS)
        store_option = ["--store", directory / "store"]
        feature_options = ["--backbones", backbone, "--precision", "f32", "--test-share", 0]
        run_command([COCKTAIL, "features", images, *store_option, *feature_options])
        run_command([COCKTAIL, "heads", *store_option])
        file_megabytes = {}
        for precision in ("f32", "int8"):
            output_directory = directory / precision
            options = ["--format", "tflite", "--precision", precision, "--out", output_directory]
            run = run_command([COCKTAIL, "export", *store_option, *options])
            file_megabytes[precision] = (output_directory / "model.tflite").stat().st_size / 2**20
            _TABLE.print_row(
                f"{backbone}, {precision}",
                f"{file_megabytes[precision]:,.0f} MB",
                f"{run.seconds:.1f} s",
                f"{run.megabytes:,.0f} MB",
                f"{run.megabytes / file_megabytes['f32']:.1f}×",  # The float file is nearly all weights.
            )


STEPS: dict[str, Step] = {"tflite-memory": benchmark_tflite_memory}
