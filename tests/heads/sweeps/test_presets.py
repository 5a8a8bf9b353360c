import numpy as np
import pytest

from featurestore import CocktailError
from featurestore.backbones.names import find_backbone
from featurestore.base.progress import SILENT
from heads import read_settings
from heads.sweeps.options import PRESET_DIRECTORY
from heads.sweeps.search import resolve_search_settings, run_sweep
from tests.heads.synthetic_features import make_blobs, make_features
from tests.samples import write_file

Y = np.arange(600) % 3
EXPECTED_HYPERPARAMETERS = {
    "linear": {"branch": 0, "hidden": (), "dropout": 0},
    "two-branch": {"branch": 0.25, "hidden": (640,), "dropout": 0.3, "optimiser": "rmsprop"},
    "two-layer": {"hidden": (1024, 512), "optimiser": "sgd"},
    "noisy-pair": {"noises": (0.1, 0.3), "optimiser": "rmsprop", "schedule": "exponential"},
    "cocktail": {"branch": 0.25, "hidden": (1024,), "dropout": 0.7, "l2": 0.001},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(file.stem for file in PRESET_DIRECTORY.glob("*.toml")))
def test_each_preset_trains_the_one_head_that_it_describes(name):
    settings = read_settings(preset=name)
    assert settings == read_settings(PRESET_DIRECTORY / f"{name}.toml")
    backbones = tuple(sorted(find_backbone(backbone).name for backbone in settings.backbones))
    (spec,) = settings.list_dense_specs(backbones, 1)
    expected = EXPECTED_HYPERPARAMETERS[name]
    assert {key: getattr(spec, key) for key in expected} == expected
    arrays = {backbone: make_blobs(Y, separation=1, seed=seed) for seed, backbone in enumerate(backbones)}
    features = make_features(arrays, Y, np.repeat(["train", "valid", "test"], 200))
    sweep = run_sweep(features, read_settings(options={"refit": False}, preset=name), SILENT)
    assert sweep.winner.backbones == backbones
    assert sweep.winner.kind == settings.head
    assert sweep.test.accuracy > 0.95


def test_file_overrides_preset_and_option_overrides_both(tmp_path):
    file = write_file(tmp_path / "mine.toml", b"dropout = 0.1\nepochs = 3")
    settings = read_settings(file, {"epochs": "4"}, preset="Two Branch")
    assert (settings.hidden, settings.dropouts, settings.epochs) == (((640,),), (0.1,), 4)


def test_noise_values_follow_the_backbone_order():
    settings = read_settings(preset="noisy-pair")
    specs = resolve_search_settings(settings, ["z", "a"]).list_dense_specs(("a", "z"), 1)
    assert specs[0].noises == (0.3, 0.1)
    assert resolve_search_settings(settings, ["vgg16"]).list_dense_specs(("vgg16",), 1)[0].noises == (0.3,)
    with pytest.raises(CocktailError, match="one per backbone"):
        resolve_search_settings(settings, ["a", "b", "c"])
