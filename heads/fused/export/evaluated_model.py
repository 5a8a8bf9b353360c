"""A sweep's winner, in the form that every exported file must match."""

from dataclasses import dataclass

from featurestore.backbones.recipe import Recipe
from featurestore.store.join import Features
from heads.fused.artifact.runtime import ModelTop
from heads.fused.export.truncation import truncate_backbones
from heads.models.examples import Examples
from heads.models.head import Head
from heads.search.out_of_distribution import fit_out_of_distribution_detector
from heads.sweeps.examples import build_examples
from heads.sweeps.sweep import Sweep


@dataclass(frozen=True)
class EvaluatedModel:
    """A sweep's winner and its data, after truncating the backbones to the layers that the head uses."""

    sweep: Sweep
    features: Features
    examples: Examples
    top: ModelTop


def prepare_evaluated_model(sweep: Sweep, features: Features) -> EvaluatedModel:
    """Truncate the winner's backbones, and fit its out-of-distribution detector."""
    head, features = truncate_backbones(sweep.head, features)
    examples = build_examples(features)
    ood_detector = fit_out_of_distribution_detector(
        examples, bool(sweep.diagnostics.folds), sweep.settings.seed, head.block_offsets
    )
    return EvaluatedModel(sweep, features, examples, ModelTop(head, ood_detector))


def list_recipes(head: Head, features: Features) -> list[Recipe]:
    """Return the recipes of `features`, in the order of the inputs of `head`."""
    return [features.origins[name].recipe for name in head.means]
