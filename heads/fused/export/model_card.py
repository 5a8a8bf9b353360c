"""The model card, `model-card.md`: documentation for whoever receives a model directory."""

from collections.abc import Mapping
from pathlib import Path

import jinja2

from featurestore.backbones.recipe import Recipe
from featurestore.base.text import escape_control_characters
from heads.fused.artifact.files import compute_size_bytes
from heads.fused.artifact.metadata import FILE_BY_FORMAT, MODEL_CARD_FILE, ModelMetadata, WeightsAttribution
from heads.fused.export.formats import FusedModel, import_format_module, tflite_file
from heads.fused.export.int8 import Int8File
from heads.metrics.statistics import Score
from heads.models.examples import Examples
from heads.models.out_of_distribution import OutOfDistributionDetector
from heads.report.sentences import describe_winner_scores
from heads.report.tables import build_metrics_table, build_per_label_table
from heads.report.trust import describe_abstention
from heads.sweeps.sweep import Sweep

_IMAGENET_TERMS = "Pretrained on ImageNet, whose terms allow only non-commercial research and education"


def write_model_card(
    directory: Path,
    metadata: ModelMetadata,
    *,
    int8_files: Mapping[str, Int8File],
    sweep: Sweep,
    fused: FusedModel,
    examples: Examples,
    ood_detector: OutOfDistributionDetector,
) -> None:
    """Write `model-card.md`.

    Args:
        directory: The model directory. The model files must exist, because the card lists their sizes.
        metadata: The contents of `model.json`.
        int8_files: The files that were quantised during export, by name.
        sweep: The sweep whose winner is exported.
        fused: The exported model.
        examples: The dataset, on whose test split `ood_detector` is evaluated.
        ood_detector: The model's out-of-distribution detector.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["text"] = _format_code_span
    predictions = sweep.nested_predictions or sweep.test_predictions
    evaluation = predictions and predictions.evaluation
    policy = metadata.abstention_policy
    card = environment.get_template(MODEL_CARD_FILE).render(
        metadata=metadata,
        int8_files=int8_files,
        sweep=sweep,
        task=sweep.head.task,
        needs_hub=_needs_keras_hub(fused),
        score_lines=describe_winner_scores(sweep, quoted=_format_code_span),
        abstention_lines=describe_abstention(policy, sweep) if policy else [],
        metric_table=evaluation and build_metrics_table(evaluation),
        label_table=evaluation and build_per_label_table(evaluation),
        sizes={
            name: compute_size_bytes(directory / name)
            for name in metadata.files
            if (directory / name).exists()
        },
        flagged=ood_detector.flagged,
        flagged_in_test=_compute_false_positive_rate(examples, ood_detector),
        tflite_size=tflite_file.get_fixed_input_size(fused),
        snippets={
            file: import_format_module(name).SNIPPET.replace("probabilities", fused.output_name)
            for name, file in FILE_BY_FORMAT.items()
            if file in metadata.files
        },
    )
    (directory / MODEL_CARD_FILE).write_text(card + "\n", "utf-8")


def _needs_keras_hub(fused: FusedModel) -> bool:
    has_external_backbone = fused.model and not all(recipe.weights.is_checkpoint for recipe in fused.recipes)
    return bool(has_external_backbone and '"module": "keras_hub' in fused.model.to_json())


def _compute_false_positive_rate(examples: Examples, ood_detector: OutOfDistributionDetector) -> Score | None:
    """Return the fraction of test images of known classes that `ood_detector` flags, if there are any."""
    indices = examples.get_unleaked_indices("test")
    indices = indices[examples.task.get_learnable_mask(examples.y[indices])]
    if not len(indices):
        return None
    is_flagged = ood_detector.compute_scores(examples.select_features(indices)) > 0
    return Score.from_mask(is_flagged, examples.find_connected_components(indices))


def get_weights_attribution(recipe: Recipe) -> WeightsAttribution:
    """Return the source and licence of a backbone's weights.

    Models are shared, so a local weights file is identified by its name and not by its full path.
    """
    backbone = recipe.catalogue_entry
    weights = recipe.weights
    licence = "that of the weights file"
    if backbone and backbone.weights.hash == weights.hash:
        licence = backbone.licence
        if backbone.is_trained_on_imagenet:
            licence = f"{licence}. {_IMAGENET_TERMS}"
    source = Path(weights.source).name if weights.is_local else weights.source
    return WeightsAttribution(source, licence)


def _format_code_span(text: str) -> str:
    """Return `text` as a Markdown code span, so that Markdown and HTML in it are not interpreted."""
    return "`" + escape_control_characters(" ".join(text.split())).replace("`", "'").replace("|", "\\|") + "`"
