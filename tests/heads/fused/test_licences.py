"""The licence that the model card gives for each backbone."""

import pytest

from featurestore import CATALOGUE
from featurestore.backbones.recipe import make_recipe
from heads.fused.export.model_card import get_weights_attribution
from tests.samples import write_file


@pytest.mark.parametrize("name", list(CATALOGUE))
def test_imagenet_terms_are_stated_for_every_backbone_except_siglip(name):
    licence = get_weights_attribution(make_recipe(CATALOGUE[name])).licence
    assert licence.startswith(CATALOGUE[name].licence)
    assert ("ImageNet" in licence and "non-commercial" in licence) == (not name.startswith("siglip2"))


def test_imagenet_terms_are_not_stated_for_custom_weights(tmp_path):
    recipe = make_recipe(CATALOGUE["resnet18"], write_file(tmp_path / "custom.safetensors", b"weights"))
    assert "ImageNet" not in get_weights_attribution(recipe).licence
