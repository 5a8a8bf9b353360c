"""Synthetic features for the head search tests."""

import numpy as np

from featurestore import Features
from featurestore.backbones.recipe import make_recipe
from featurestore.dataset.records import ImageRecord
from featurestore.store.cache import CacheMetadata
from heads.sweeps.examples import build_examples
from tests.samples import write_external_cache
from tests.tiny import A

Y = np.arange(1800) % 4
SPLITS = np.repeat(["train", "valid", "test"], [1000, 500, 300])


def make_features(arrays, labels, splits, costs=None, groups=None):
    groups = [""] * len(labels) if groups is None else groups
    images = [
        ImageRecord(f"{index:05}", str(label), str(split), str(group))
        for index, (label, split, group) in enumerate(zip(labels, splits, groups, strict=True))
    ]
    origins = {name: CacheMetadata(make_recipe(A), cost, "", "", "") for name, cost in (costs or {}).items()}
    return Features(images, {name: x.astype("f4") for name, x in arrays.items()}, origins, {})


def make_examples(features):
    return build_examples(features)


def make_bit_features(labels=Y, splits=SPLITS, costs=None):
    """Return features where `high` and `low` each encode one bit of the class, and `noise` has no signal."""
    rng = np.random.default_rng(0)
    signals = {"high": Y // 2, "low": Y % 2, "noise": 0 * Y}
    arrays = {name: rng.normal(size=(len(Y), 8)) + 1.5 * signal[:, None] for name, signal in signals.items()}
    return make_features(arrays, labels, splits, costs)


def make_blobs(y, width=40, separation=0.5, seed=0):
    """Return `[len(y), width]` Gaussian clusters, whose centres have the standard deviation `separation`."""
    rng = np.random.default_rng(seed)
    return separation * rng.normal(size=(y.max() + 1, width))[y] + rng.normal(size=(len(y), width))


def write_store(store, features, order=slice(None)):
    columns = np.array([(image.path, image.label, image.split) for image in features.photos], object)[order].T
    for name, x in features.arrays.items():
        write_external_cache(store / f"{name}.h5", x[order], *columns)
    return store
