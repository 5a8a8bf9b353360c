"""The schema of a model directory: the names of its files, and the contents of `model.json`."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import UNSET, Struct, UnsetType, field

from featurestore.backbones.recipe import Recipe
from heads.metrics.selective_classification import AbstentionPolicy
from heads.metrics.statistics import Difference
from heads.models.tasks import AnyTask

DEFAULT_OUTPUT_DIRECTORY = Path("model")
FORMAT_VERSION = 7

KERAS_FILE = "model.keras"
RUNTIME_DIRECTORY = "runtime"
LABELS_FILE = "labels.txt"
MODEL_CARD_FILE = "model-card.md"
METADATA_FILE = "model.json"
TRAINING_MANIFEST_FILE = "seen.npz"
FILE_BY_FORMAT = {
    "keras": KERAS_FILE,
    "savedmodel": "saved_model",
    "onnx": "model.onnx",
    "tflite": "model.tflite",
}
COMMON_FILES = (
    RUNTIME_DIRECTORY,
    LABELS_FILE,
    MODEL_CARD_FILE,
    TRAINING_MANIFEST_FILE,
    METADATA_FILE,
)  # Written whichever formats are requested.

# Layer names in `model.keras`.
HEAD_LAYER = "head"
SCORES_LAYER = "scores"

Interval = tuple[float, float]  # A 95% confidence interval.
# None if the score is undefined. UNSET, which is not written, if the task has no such metric.
OptionalScore = float | UnsetType | None
_IntOrBool = int | bool  # `Tuning` accepts either for the other, and its values are stored as given.


@dataclass(frozen=True)
class VerificationResult:
    """The result of verifying one exported file. The field names are JSON keys.

    Attributes:
        photos: The number of images that were compared.
        agreement: The fraction with the same prediction as the head gives on cached features.
        largest_difference: The maximum absolute difference in any probability or regression output.
    """

    photos: int
    agreement: float
    largest_difference: float


class StoredRecall(Struct, frozen=True):
    """The counts behind the recall of one class or tag."""

    label: str
    correct_count: int = field(name="correct")
    image_count: int = field(name="images")


class StoredScore(Struct, frozen=True, kw_only=True):
    """A model's primary score, which is in the metric that it was optimised for."""

    source: str  # "nested", "test" or "valid".
    metric: str
    value: float | None
    interval: Interval | None
    image_count: int = field(default=0, name="images")
    baseline: float | None = None
    better_than_baseline: bool | None = None
    lowest_recall: StoredRecall | None = field(default=None, name="weakest")


class Int8Summary(Struct, frozen=True, kw_only=True):
    """The size and test score of a file that was quantised during export."""

    size_bytes: int = field(name="bytes")
    test_accuracy: OptionalScore = UNSET
    test_mean_average_precision: OptionalScore = UNSET
    test_mean_absolute_error: OptionalScore = UNSET
    test_interval: Interval | None = None


class WeightsAttribution(Struct, frozen=True):
    """The source and licence of a backbone's weights."""

    source: str
    licence: str


class FinetuningMetadata(Struct, frozen=True, kw_only=True):
    """How a model's backbones were trained: the epoch that was kept, and the values of `Tuning`."""

    best_epoch: int
    unfrozen_layers: _IntOrBool | str | None = field(name="unfreeze")
    max_epochs: _IntOrBool | None = field(name="epochs")
    learning_rate: _IntOrBool | float | None = field(name="rate")
    schedule: str
    early_stopping_patience: _IntOrBool | None = field(name="patience")
    batch_size: int = field(name="batch")
    metric: str
    seed: _IntOrBool
    flip: _IntOrBool
    from_scratch: _IntOrBool


class WinnerSummary(Struct, frozen=True, kw_only=True):
    """The description and scores of a sweep's winner, with the keys of its JSON object.

    Each interval is that of the task's first metric.
    """

    backbones: tuple[str, ...] = ()
    head_description: str = field(default="", name="head")
    valid_accuracy: OptionalScore = UNSET
    valid_mean_average_precision: OptionalScore = UNSET
    valid_mean_absolute_error: OptionalScore = UNSET
    valid_interval: Interval | None = None
    valid_balanced_accuracy: OptionalScore = UNSET
    valid_log_loss: OptionalScore = UNSET  # For single-label classification.
    valid_loss: OptionalScore = UNSET  # For the other tasks.
    cost_ms: float | None = None
    megabytes: float | None = None
    is_significantly_worse: bool = field(default=False, name="measurably_worse")
    difference: Difference | None = None
    test_accuracy: OptionalScore = UNSET
    test_mean_average_precision: OptionalScore = UNSET
    test_mean_absolute_error: OptionalScore = UNSET
    test_interval: Interval | None = None
    nested_accuracy: OptionalScore = UNSET
    nested_mean_average_precision: OptionalScore = UNSET
    nested_mean_absolute_error: OptionalScore = UNSET
    nested_interval: Interval | None = None
    metric: str | None = None  # The metric that was optimised. Models before version 0.7 do not store it.
    primary_score: StoredScore | None = None


class ModelMetadata(WinnerSummary, frozen=True, kw_only=True):
    """The contents of `model.json`. A field has a default if inference works without it."""

    format_version: int = field(name="cocktail_format_version")
    classes: list[str]
    task: AnyTask
    worst_check: VerificationResult | None = field(default=None, name="check")
    checks: dict[str, VerificationResult] = field(default_factory=dict)  # By file name.
    int8_files: dict[str, Int8Summary] = field(default_factory=dict, name="int8")  # By file name.
    abstention_policy: AbstentionPolicy | None = field(name="promise")  # None if the model never abstains.
    dataset_name: str | None = field(default=None, name="data")
    export_date: str | None = field(default=None, name="date")  # In ISO format.
    cocktail_version: str | None = None
    files: list[str]  # The names of the export's files and subdirectories.
    recipes: list[Recipe]  # In the order of the model's inputs.
    attributions: dict[str, WeightsAttribution] = field(default_factory=dict, name="credits")  # By backbone.
    image_counts: dict[str, int] = field(default_factory=dict, name="photos")  # By split.
    runtime_checksum: str | None = field(default=None, name="runtime_crc32")  # None without `runtime/`.
    finetuning: FinetuningMetadata | None = field(default=None, name="finetuned")  # Not written if None.
