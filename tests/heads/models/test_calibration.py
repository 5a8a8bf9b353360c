import numpy as np
import pytest
from scipy.optimize import minimize

from heads.models.calibration import fit_calibration
from heads.models.tasks import Classification, MultiLabelClassification, Regression

SAMPLE_COUNT = 60
TASK_KINDS = ["class", "tags", "number"]


def make_problem(task_kind):
    """Return a task, its labels, and `[N, outputs]` logits that predict them."""
    rng = np.random.default_rng(0)
    if task_kind == "number":
        y = rng.normal(size=SAMPLE_COUNT).clip(-1, 1)  # Many targets are at the task's bounds.
        task = Regression.from_labels(y.tolist())
        return task, y, task.make_targets(y)
    if task_kind == "tags":
        y = rng.choice(np.array([-1, 0, 0, 1], "i1"), (SAMPLE_COUNT, 4))
        return MultiLabelClassification(tuple("abcd")), y, (y > 0) - np.float32(0.5)
    y = rng.choice(4, SAMPLE_COUNT, p=[0.5, 0.3, 0.1, 0.1])
    return Classification(tuple("abcd")), y, np.eye(4, dtype="f4")[y]


@pytest.mark.parametrize("task_kind", TASK_KINDS)
def test_hessian_products_match_finite_differences(task_kind):
    task, y, signal = make_problem(task_kind)
    logits, *vectors = np.random.default_rng(1).normal(size=(3, *signal.shape))
    targets = task.make_targets(y, 0.1)
    _, gradients = task.compute_losses(logits, targets)
    expected = [
        (task.compute_losses(logits + 1e-7 * vector, targets)[1] - gradients) / 1e-7 for vector in vectors
    ]
    actual = task.compute_hessian_products(gradients, targets, np.array(vectors))
    np.testing.assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize("task_kind", TASK_KINDS)
@pytest.mark.parametrize(
    "members",  # The scales of each member's signal and noise.
    [
        [(1, 1)],
        [(1, 0)],
        [(-1, 1)],
        [(0, 0)],
        [(100, 50)],
        [(0.01, 0.01)],
        [(1, 0.5), (1, 1), (-1, 1)],
        [(1, 0), (1, 0)],
    ],
)
def test_calibration_reaches_the_minimum_that_scipy_finds(task_kind, members):
    task, y, signal = make_problem(task_kind)
    rng = np.random.default_rng(1)
    logits = [
        signal_scale * signal + noise_scale * rng.standard_normal(signal.shape, np.float32)
        for signal_scale, noise_scale in members
    ]
    log_priors = task.compute_logit_offsets(y)
    sample_weights = rng.dirichlet(np.full(SAMPLE_COUNT, 5))
    targets = task.make_targets(y, 1 / (SAMPLE_COUNT + 2))

    def compute_loss(parameters):
        weights = parameters[:-1]
        calibrated = np.tensordot(weights, logits, 1) + parameters[-1] * log_priors
        penalty = np.square(weights - weights.mean()).sum() / (2 * 0.3**2 * SAMPLE_COUNT)
        return task.compute_losses(calibrated, targets)[0] @ sample_weights + penalty

    calibration = fit_calibration(
        task,
        logits,
        y,
        log_priors=log_priors,
        sample_weights=sample_weights,
        individual_weights=[1] * len(members),
    )
    min_weight = 1e-3 if len(members) == 1 else 0
    bounds = [(min_weight, None)] * len(members) + [(-task.max_prior_weight, task.max_prior_weight)]
    expected = minimize(compute_loss, [0.1] * len(members) + [0], bounds=bounds, tol=1e-12)
    assert min(calibration.weights) >= min_weight
    assert abs(calibration.prior_weight) <= task.max_prior_weight
    assert compute_loss(np.array([*calibration.weights, calibration.prior_weight])) <= expected.fun + 1e-5
