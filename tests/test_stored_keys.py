"""Pins the keys of stored documents, so that renaming a field cannot change a file format."""

from dataclasses import fields

import pytest
from msgspec import inspect

from featurestore.backbones.recipe import Recipe
from featurestore.store.manifest import Manifest
from heads.fused import Tuning
from heads.fused.artifact.metadata import ModelMetadata
from heads.fused.artifact.runtime import ModelTop
from heads.sweeps.sweep import Sweep

SCORE_KEYS = "correct total independent"
TASK_KEYS = {
    "classes",
    "classes slopes biases thresholds",
    "classes origin pivot centre spread bounds fences usual_error reach",
}
HEAD_KEYS = TASK_KEYS | {
    "means members weights shift task edges",
    "backbones layers branches shares prior start",
    "kernel bias relu",
    "backbone layer weight exclusive",
}
MODEL_TOP_KEYS = HEAD_KEYS | {"head familiarity", "vantages flagged edges", "origins layer", SCORE_KEYS}
SWEEP_KEYS = HEAD_KEYS | {
    "combinations winner test head settings versions notes valid_answers test_answers nested_answers "
    "distances leaks copies_known int8 name dropped untried refitted_in exported",
    "backbones kind head valid cost_ms difference balanced_accuracy log_loss megabytes",
    SCORE_KEYS,
    "name value interval total independent is_error",
    "mean low high measurable",
    "head dropouts l2s tolerance seed metric hidden branches noises smoothings optimisers rates schedules "
    "epochs ridge_l2s time_budget latency_budget refit backbones together trainer size_budget warm_start",
    "folds greedy out_of_time imbalance best_dense contributions trials views names unchecked",
    "backbones kind head valid balanced_accuracy log_loss outcome curve",
    "train_loss valid_loss valid_accuracy",
    "backbone gain",
    "backbone alone weight gain in_winner",
    "task photos probabilities",
    "path label split group hash copies",
    "photo original",
    "backbone photos alone others without gain",
}
MANIFEST_KEYS = {
    "choices listing recipes unfinished views excluded rows unlabelled backbones unavailable from_table",
    "data labels columns exclude test_share describe classes_from task encoding",
    "photo label split group",
}
TUNING_KEYS = "unfreeze epochs rate schedule patience batch metric seed flip from_scratch"
MODEL_METADATA_KEYS = TASK_KEYS | {
    "backbones head valid_accuracy valid_mean_average_precision valid_mean_absolute_error valid_interval "
    "valid_balanced_accuracy valid_log_loss valid_loss cost_ms megabytes measurably_worse difference "
    "test_accuracy test_mean_average_precision test_mean_absolute_error test_interval "
    "nested_accuracy nested_mean_average_precision nested_mean_absolute_error nested_interval "
    "metric primary_score cocktail_format_version classes task check checks int8 promise data date "
    "cocktail_version files recipes credits photos runtime_crc32 finetuned",
    "mean low high measurable",
    "source metric value interval images baseline better_than_baseline weakest",
    "label correct images",
    "photos agreement largest_difference",
    "bytes test_accuracy test_mean_average_precision test_mean_absolute_error test_interval",
    "min_accuracy threshold answered test_answered test_accuracy test_interval",
    "source licence",
    f"best_epoch {TUNING_KEYS}",
}


def collect_stored_keys(root_type):
    """Return the space-separated keys of each record type that a document of `root_type` can contain."""
    keys_by_class = {}
    pending = [inspect.type_info(root_type)]
    while pending:
        node = pending.pop()
        if getattr(node, "cls", None) is Recipe:  # `Recipe.to_dict` defines its keys.
            continue
        if hasattr(node, "fields") and node.cls not in keys_by_class:
            keys_by_class[node.cls] = " ".join(field.encode_name for field in node.fields)
            pending += [field.type for field in node.fields]
        pending += [getattr(node, name) for name in ("item_type", "value_type") if hasattr(node, name)]
        pending += [*getattr(node, "types", ()), *getattr(node, "item_types", ())]
    return set(keys_by_class.values())


@pytest.mark.parametrize(
    ("root_type", "expected_keys"),
    [
        (Sweep, SWEEP_KEYS),
        (ModelTop, MODEL_TOP_KEYS),
        (Manifest, MANIFEST_KEYS),
        (ModelMetadata, MODEL_METADATA_KEYS),
    ],
    ids=["sweep", "head.npz", "manifest.json", "model.json"],
)
def test_stored_keys_match_the_released_format(root_type, expected_keys):
    assert collect_stored_keys(root_type) == expected_keys


def test_tuning_fields_match_their_keys_in_model_json():
    assert [field.name for field in fields(Tuning)] == TUNING_KEYS.split()
