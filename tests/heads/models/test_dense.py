from dataclasses import replace

import numpy as np
import pytest

from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_keras
from heads import Settings
from heads.models.dense import optimisers, training
from heads.models.dense.network import BATCH_NORM_EPSILON, DenseNetwork, DenseSpec
from heads.models.dense.training import Trainer
from heads.models.ridge import RidgeSpec
from heads.models.tasks.classification import Classification, log_softmax
from heads.models.training_set import NO_INDICES, make_training_set
from heads.search import trainers
from heads.search.fitting import HeadFitter
from heads.search.successive_halving import run_successive_halving
from heads.search.trainers import make_trainer
from tests.heads.synthetic_features import make_bit_features, make_examples, make_features

BASE_SPEC = DenseSpec(
    backbones=("high", "low"),
    branch=0,
    hidden=(32,),
    dropout=0.2,
    l2=1e-3,
    noise=0,
    smoothing=0,
    optimiser="adam",
    rate=2e-3,
    schedule="cosine",
    epochs=8,
    stop=8,
)
ARCHITECTURES = [
    {"hidden": ()},
    {"hidden": (5, 4)},
    {"branch": 0.5, "hidden": ()},
    {"branch": 1, "hidden": (5,)},
]


@pytest.fixture(scope="module")
def training_set():
    return make_training_set(make_examples(make_bit_features()))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_gradients_match_finite_differences_and_member_matches_the_forward_pass(architecture):
    rng = np.random.default_rng(0)
    spec = replace(BASE_SPEC, smoothing=0.1, **architecture)
    network = DenseNetwork(spec, Classification(tuple("abc")), [4, 6], np.zeros(3), seed=0)
    network.parameters[:] = rng.normal(size=len(network.parameters))
    x = rng.normal(size=(7, 10))
    y = np.arange(7) % 3

    def make_mask(shape):
        return 2.0 * np.random.default_rng(shape).integers(0, 2, shape)

    def compute_logits(make_mask):
        h = x
        layers = list(zip(network.kernels, network.biases, strict=True))
        if spec.branch:
            zs = [
                block @ kernel for block, (kernel, _) in zip(np.split(x, [4], axis=1), layers, strict=False)
            ]
            zs = [(z - z.mean(axis=0)) / np.sqrt(z.var(axis=0) + BATCH_NORM_EPSILON) for z in zs]
            h = np.hstack([z * network.gammas[i] + layers[i][1] for i, z in enumerate(zs)])
            layers = layers[2:]
        for kernel, bias in layers:
            h = (h if h is x else np.maximum(h, 0) * make_mask(h.shape)) @ kernel + bias
        return h

    def compute_loss():
        return -((0.9 * np.eye(3)[y] + 0.1 / 3) * log_softmax(compute_logits(make_mask))).sum() / 7

    gradients = np.empty_like(network.parameters)
    network.compute_gradients(x, y, make_mask, gradients)
    features = {"high": x[:, :4] / network.input_scale, "low": x[:, 4:] / network.input_scale}
    np.testing.assert_allclose(
        network.to_member().compute_logits(features), compute_logits(np.ones), atol=1e-8
    )
    for index, gradient in enumerate(gradients):
        initial_loss = compute_loss()
        network.parameters[index] += 1e-7
        assert (compute_loss() - initial_loss) / 1e-7 == pytest.approx(gradient, abs=2e-3)


@pytest.mark.parametrize("name", optimisers.DEFAULT_LEARNING_RATES)
def test_optimisers_equal_keras(name):
    keras = load_keras()
    rng = np.random.default_rng(0)
    keras_optimiser = {
        "adam": keras.optimizers.Adam(0.01, optimisers.MOMENTUM, optimisers.ADAM_DECAY),
        "rmsprop": keras.optimizers.RMSprop(0.01, optimisers.RMSPROP_DECAY),
        "sgd": keras.optimizers.SGD(0.01, optimisers.MOMENTUM),
    }[name]
    parameters = np.zeros(70_010, "f4")
    variable = keras.Variable(parameters.copy())
    optimiser = optimisers.Optimiser(name, parameters, 70_000, l2=0.5)
    for _ in range(10):
        gradient = (rng.uniform(0.5, 2, len(parameters)) * rng.choice([-1, 1], len(parameters))).astype("f4")
        penalty = variable.numpy() * (np.arange(len(parameters)) < 70_000)
        keras_optimiser.apply([keras.ops.convert_to_tensor(gradient + penalty)], [variable])
        optimiser.apply_gradients(gradient, 0.01)
    np.testing.assert_allclose(parameters, variable.numpy(), atol=1e-5)


@pytest.mark.parametrize(("dropout", "zero_fraction", "mean", "std"), [(0.2, 0.2, 1, 0.5), (None, 0, 0, 1)])
def test_dropout_and_noise_have_expected_moments_and_differ_between_batches(
    dropout, zero_fraction, mean, std, training_set
):
    trainer = Trainer(training_set, NO_INDICES, 0)
    rng = np.random.default_rng(0)
    a, b = (trainer._sample_random_array(dropout, rng, (500, 3000)) for _ in range(2))
    assert ((a == 0).mean(), a.mean(), a.std()) == pytest.approx((zero_fraction, mean, std), abs=0.01)
    assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.01


@pytest.mark.parametrize(
    "overrides",
    [
        {"hidden": (256,)},
        {"branch": 2, "hidden": (64, 64), "optimiser": "rmsprop", "schedule": "exponential", "rate": 0.02},
        {
            "hidden": (256,),
            "optimiser": "sgd",
            "rate": 0.1,
            "schedule": "constant",
            "noise": 0.05,
            "smoothing": 0.1,
        },
    ],
)
def test_dense_head_learns_xor(overrides):
    x = np.random.default_rng(0).normal(size=(4000, 4))
    y = (x[:, 0] * x[:, 1] > 0).astype(int)
    training_set = make_training_set(make_examples(make_features({"a": x}, y, ["train"] * 4000)))
    (member,) = Trainer(training_set, NO_INDICES, 0).fit(
        [replace(BASE_SPEC, backbones=("a",), dropout=0, l2=0, **overrides)]
    )
    assert (member.compute_logits(training_set.normalised_features).argmax(axis=1) == y).mean() > 0.93


def test_result_is_independent_of_other_heads_and_core_count(training_set, monkeypatch):
    specs = [
        replace(BASE_SPEC, **overrides)
        for overrides in ({"noise": 0.3}, {"backbones": ("low",), "stop": 3}, *ARCHITECTURES)
    ]
    jointly_trained = Trainer(training_set, training_set.validation_indices, 0).fit(specs)
    monkeypatch.setattr(training, "count_usable_cores", lambda: 1)
    for spec, member in zip(specs, jointly_trained, strict=True):
        (separately_trained,) = Trainer(training_set, training_set.validation_indices, 0).fit([spec])
        np.testing.assert_allclose(
            separately_trained.compute_logits(training_set.normalised_features),
            member.compute_logits(training_set.normalised_features),
            atol=1e-5,
        )


def test_concurrent_folds_give_the_logits_of_sequential_folds(training_set, monkeypatch):
    base_heads = ((0.5, RidgeSpec(("high", "low"), 2.0, discriminant=True)),)
    specs = [replace(BASE_SPEC, stop=3, base_heads=base_heads), replace(BASE_SPEC, stop=2, hidden=())]
    folds = np.split(np.arange(300), 3)
    fitter = HeadFitter(training_set, Settings())
    expected = [fitter.compute_held_out_logits(specs, fold) for fold in folds]
    for module in (training, trainers):
        monkeypatch.setattr(module, "count_usable_cores", lambda: 2)
    np.testing.assert_allclose(fitter.compute_dense_logits_by_fold(specs, folds, SILENT), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("trainer", "hidden", "expected"),
    [("numpy", (32,), 8), ("numpy", (8192, 8192), 2), ("numpy", (8192,) * 4, 1), ("keras", (32,), 1)],
)
def test_concurrent_folds_are_limited_by_cores_memory_and_backend(
    trainer, hidden, expected, training_set, monkeypatch
):
    monkeypatch.setattr(trainers, "count_usable_cores", lambda: 8)
    specs = [replace(BASE_SPEC, hidden=hidden)]
    assert trainers.count_concurrent_folds(training_set, Settings(trainer=trainer), specs) == expected


def test_successive_halving_drops_bad_heads_early_and_best_epoch_is_reproducible(training_set):
    bad_overrides = [
        {"l2": 100},
        {"backbones": ("noise",)},
        {"backbones": ("low",)},
        {"optimiser": "sgd", "rate": 1e9},
    ]
    specs = [replace(BASE_SPEC, **overrides) for overrides in ({}, *bad_overrides)]
    winner, *others = run_successive_halving(
        specs, HeadFitter(training_set, Settings()), training_set.validation_indices, lambda: False, SILENT
    )
    assert len(winner.curve) == 8
    assert all(run.is_dropped and len(run.curve) <= 4 for run in others)
    assert winner.best_loss == min(epoch.valid_loss for epoch in winner.curve)
    (refitted,) = Trainer(training_set, training_set.validation_indices, 0).fit(winner.best_trial.specs)
    np.testing.assert_allclose(
        refitted.compute_logits(training_set.select_features(training_set.validation_indices)),
        winner.best_trial.logits[0],
        atol=1e-5,
    )


@pytest.mark.slow
@pytest.mark.parametrize(("branch", "optimiser"), [(0, "adam"), (0.5, "rmsprop"), (0.5, "sgd")])
def test_keras_trainer_matches_numpy_without_dropout_or_noise(branch, optimiser, training_set):
    spec = DenseSpec(
        backbones=tuple(training_set.means),
        branch=branch,
        hidden=(8,),
        dropout=0,
        l2=0.001,
        noise=0,
        smoothing=0.1,
        optimiser=optimiser,
        rate=0.002,
        schedule="cosine",
        epochs=2,
        stop=2,
    )
    results = []
    for name in ("numpy", "keras"):
        trainer = make_trainer(training_set, training_set.validation_indices, Settings(trainer=name), {})
        state = trainer.create_state(spec)
        for _ in range(2):
            trainer.run_epoch([state])
        validation_features = training_set.select_features(training_set.validation_indices)
        logits = state.network.to_member().compute_logits(validation_features)
        results.append((logits, state.loss))
    (numpy_logits, numpy_loss), (keras_logits, keras_loss) = results
    np.testing.assert_allclose(keras_logits, numpy_logits, atol=0.02 * np.abs(numpy_logits).max())
    assert keras_loss == pytest.approx(numpy_loss, rel=0.005)


@pytest.mark.parametrize(
    ("units", "gpu", "kind"), [(8, True, "Trainer"), (8192, False, "Trainer"), (8192, True, "KerasTrainer")]
)
def test_only_large_heads_are_trained_on_a_gpu(units, gpu, kind, training_set, monkeypatch):
    monkeypatch.setattr("featurestore.base.gpu.detect_gpu", lambda progress: gpu)
    settings = Settings(hidden=((units, units),), epochs=1000)
    assert type(make_trainer(training_set, training_set.validation_indices, settings, {})).__name__ == kind
