"""Build the commands of the baseline scripts that extract the same features as a catalogue backbone."""

import sys
from pathlib import Path

from featurestore import CATALOGUE

PEER_DIRECTORY = Path(__file__).parent / "peers"  # The baseline scripts.
# Each backbone's name in `keras.applications` and in timm.
_MODEL_NAMES = {
    "resnet152v2": ("ResNet152V2", "resnetv2_152"),
    "xception": ("Xception", "legacy_xception"),
    "inception-resnet-v2": ("InceptionResNetV2", "inception_resnet_v2"),
    "efficientnet-b0": ("EfficientNetB0", "tf_efficientnet_b0"),
    "resnet50": ("ResNet50", "resnet50"),
    "resnet18": ("resnet18", "resnet18"),
    "dinov2-small": ("dinov2-small", ""),
    "siglip2-base": ("siglip2-base", "vit_base_patch16_siglip_224"),
}
# The baselines are faster when glibc retains freed memory. cocktail runs without this, as it does for users.
MALLOC_TUNING_PREFIX = ("env", "MALLOC_TRIM_THRESHOLD_=2000000000", "MALLOC_MMAP_THRESHOLD_=2000000000")


def build_keras_command(
    backbone: str, data: Path, output_file: Path, *batch_policy_and_weights: object
) -> list[object]:
    """Return the command that extracts the features of `backbone` with Keras."""
    script = [*MALLOC_TUNING_PREFIX, sys.executable, PEER_DIRECTORY / "keras_features.py"]
    model_name = _MODEL_NAMES[backbone][0]
    return [*script, data, output_file, model_name, CATALOGUE[backbone].size, *batch_policy_and_weights]


def build_timm_command(
    python: Path, backbone: str, data: Path, output_file: Path, batch_size: int
) -> list[object]:
    """Return the command that extracts the features of `backbone` with timm."""
    script = [*MALLOC_TUNING_PREFIX, python, PEER_DIRECTORY / "timm_features.py"]
    return [*script, data, output_file, _MODEL_NAMES[backbone][1], CATALOGUE[backbone].size, batch_size]
