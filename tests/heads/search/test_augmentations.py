from dataclasses import replace

import numpy as np
import pytest

from featurestore.base.progress import SILENT
from heads import Settings
from heads.models.training_set import make_training_set
from heads.search.folds import select_folds
from heads.sweeps.search import run_sweep
from tests.heads.synthetic_features import make_blobs, make_examples, make_features

Y = np.arange(400) % 4
SPLITS = np.tile(np.repeat(["train", "valid", "test"], 4), 34)[:400]
IS_TRAIN = SPLITS == "train"
FAST_SETTINGS = {"hidden": ((16,),), "dropouts": (0.2,), "l2s": (0.001,)}


def make_augmented_features(x, augmentations, labels=Y):
    return replace(make_features({"a": x}, labels, SPLITS), augmentations={"a": augmentations.astype("f4")})


def test_augmentations_are_held_out_with_their_source_image():
    x = make_blobs(Y)
    training_set = make_training_set(
        make_examples(make_augmented_features(x, np.repeat(x[IS_TRAIN, None], 3, axis=1))),
        augmentation_count=3,
    )
    for held_out_indices in select_folds(training_set, 0):
        train_features = training_set.normalised_features["a"][
            training_set.get_training_indices(held_out_indices)
        ]
        assert held_out_indices.max() < len(training_set.example_indices)
        assert (training_set.normalised_features["a"][held_out_indices] @ train_features.T).max() < 0.9
        assert len(train_features) == len(training_set.y) - len(held_out_indices) - 3 * len(
            np.setdiff1d(held_out_indices, training_set.validation_indices)
        )


@pytest.mark.slow
def test_duplicate_augmentations_do_not_leak_random_labels():
    x = make_blobs(Y, width=300, separation=0)
    sweep = run_sweep(
        make_augmented_features(x, np.repeat(x[IS_TRAIN, None], 3, axis=1)), Settings(**FAST_SETTINGS), SILENT
    )
    assert (sweep.diagnostics.augmentation_count, sweep.diagnostics.folds) == (3, 5)
    assert sweep.winner.valid.accuracy < 0.4


@pytest.mark.slow
def test_informative_augmentations_raise_the_score():
    rng = np.random.default_rng(0)
    centres = 0.13 * rng.normal(size=(4, 400))[Y]
    features = make_augmented_features(
        centres + rng.normal(size=(400, 400)),
        centres[IS_TRAIN, None] + rng.normal(size=(IS_TRAIN.sum(), 10, 400)),
    )
    plain, augmented = (
        run_sweep(variant, Settings(**FAST_SETTINGS), SILENT)
        for variant in (replace(features, augmentations={}), features)
    )
    assert augmented.test.accuracy > plain.test.accuracy + 0.05


def test_harmful_augmentations_are_not_used(notices):
    x = make_blobs(Y, separation=1)
    # Each augmentation belongs to another class, as a flipped "b" is a "d".
    mirrored = np.repeat(x[np.flatnonzero(IS_TRAIN) ^ 1, None], 3, axis=1)
    sweep = run_sweep(make_augmented_features(x, mirrored), Settings(**FAST_SETTINGS), notices)
    assert (sweep.diagnostics.augmentation_count, sweep.test.accuracy) == (0, 1)
    assert "not used" in notices.text
