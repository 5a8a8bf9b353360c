"""Zero-shot priors from embedded class prompts, weighted by how well they agree with the labels."""

import math
from dataclasses import replace

import numpy as np

from heads.models.head import Layer, ZeroShotPrior, normalise_features

# From cosine similarities to logits: about half of the scale that SigLIP 2 was trained with, because a more
# confident prior is harder to correct.
_LOGIT_SCALE = 50
_CANDIDATE_WEIGHTS = (1.0, 0.75, 0.5, 0.25)
_LABEL_NOISE_RATE = 0.02  # So that one wrong label cannot disable the prior.
# The required likelihood ratio over uniform predictions. An uninformative prior reaches it with a
# probability of at most 1 / _MIN_LIKELIHOOD_RATIO.
_MIN_LIKELIHOOD_RATIO = 20
# Very few images cannot reach that ratio even if all are predicted correctly. They need this fraction of
# the maximum possible log ratio.
_MIN_LOG_RATIO_FRACTION = 0.8
_MIN_TAG_Z_SCORE = 2  # The z-score that the prior's correlation with the tags must exceed.


def make_zero_shot_prior(
    backbone: str, class_embeddings: np.ndarray, centred: np.ndarray, mean: np.ndarray, block_count: int
) -> ZeroShotPrior:
    """Return a zero-shot prior of weight 1 that takes the normalised features of `backbone`.

    A head sees u = (x - mean) / d, where d = |x - mean|, but the prior needs the cosine similarity of x and a
    unit class embedding c, which is (d u + mean) · c / |x|. Replacing d and |x| by their averages over the
    dataset makes that linear in u, and changes it very little.

    Args:
        backbone: The backbone's name.
        class_embeddings: `[outputs, width]`, the embedded class prompts.
        centred: `[N, width]`, the backbone's output minus `mean`.
        mean: `[width]`.
        block_count: The number of concatenated feature blocks: the backbone's output, then any inner ones.
    """
    mean_distance = float(np.linalg.norm(centred, axis=1).mean())
    mean_norm = float(np.linalg.norm(centred + mean, axis=1).mean())
    directions = normalise_features(class_embeddings, np.zeros(1, "f4")).T * np.float32(
        _LOGIT_SCALE / mean_norm
    )
    kernel = np.zeros((block_count * len(mean), len(class_embeddings)), "f4")
    # Normalisation scales each block by 1 / sqrt(block_count). The other blocks get no weight.
    kernel[: len(mean)] = directions * (mean_distance * math.sqrt(block_count))
    return ZeroShotPrior(backbone, Layer(kernel, mean @ directions), 1.0)


def fit_class_prior_weight(prior: ZeroShotPrior, normalised: np.ndarray, y: np.ndarray) -> ZeroShotPrior:
    """Return `prior` with the weight whose mixture with uniform predictions makes `y` most likely.

    The weight is 0 unless the mixture is significantly better than uniform predictions. The prior was not
    trained on any label, so every sample counts as held out, even the only one of its class.
    """
    probabilities = prior({prior.backbone: normalised})
    log_ratio, best_weight = max(
        (compute_log_likelihood_ratio(probabilities, y, weight), weight) for weight in _CANDIDATE_WEIGHTS
    )
    threshold = min(
        math.log(_MIN_LIKELIHOOD_RATIO), _MIN_LOG_RATIO_FRACTION * len(y) * math.log(probabilities.shape[1])
    )
    return replace(prior, weight=best_weight if log_ratio > threshold else 0.0)


def compute_log_likelihood_ratio(probabilities: np.ndarray, y: np.ndarray, weight: float) -> float:
    """Return the log likelihood ratio of `y` under a zero-shot prior, against uniform predictions.

    `probabilities`, `[N, classes]`, are mixed with uniform predictions at `weight`. Samples whose class has
    no column are ignored.
    """
    class_count = probabilities.shape[1]
    indices = np.flatnonzero(y < class_count)
    true_probabilities = probabilities[indices, y[indices]]
    return float(np.log1p((1 - _LABEL_NOISE_RATE) * weight * (true_probabilities * class_count - 1)).sum())


def fit_tag_prior_weight(prior: ZeroShotPrior, normalised: np.ndarray, y: np.ndarray) -> ZeroShotPrior:
    """Return `prior` as a linear predictor of the centred tags `y`, `[N, tags]`, where -1 is unknown.

    Tags are not mutually exclusive, so each uses its standardised cosine similarity instead of a softmax.
    The weight is the correlation pooled over all tags, or 0 if that is not significant.
    """
    logits = prior.layer(normalised)
    is_known = y >= 0
    logit_means = logits.mean(axis=0)
    logit_stds = logits.std(axis=0) + np.float32(1e-9)
    tag_means = ((y > 0).sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)).astype("f4")
    tag_stds = np.sqrt(tag_means * (1 - tag_means)) + np.float32(1e-9)
    products = ((logits - logit_means) / logit_stds * (y - tag_means) / tag_stds)[is_known]
    kernel = prior.layer.kernel * (tag_stds / logit_stds)
    bias = (prior.layer.bias - logit_means) * tag_stds / logit_stds
    is_significant = products.sum(dtype=float) > _MIN_TAG_Z_SCORE * math.sqrt(len(products))
    weight = float(products.mean()) if is_significant else 0.0
    return ZeroShotPrior(prior.backbone, Layer(kernel, bias), weight, exclusive=False)
