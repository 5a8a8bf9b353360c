import pytest

from heads import Settings
from heads.fused import export_model, fit
from heads.fused.artifact.metadata import FILE_BY_FORMAT
from tests.samples import MARKUP, write_colour_dataset
from tests.tiny import make_tiny_resnet


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """An export of two backbones with different input sizes, in every format.

    The sibling directory `winner/` contains a different export.
    """
    directory = tmp_path_factory.mktemp("fit")
    data = write_colour_dataset(directory / "data", 20)
    (data / "green").rename(data / MARKUP)
    backbones = [make_tiny_resnet(directory, "large", 48, seed=1), make_tiny_resnet(directory, "small", 32)]
    fit(
        data,
        directory / "store",
        backbones,
        directory / "winner",
        test_share=0.15,
        settings=Settings(head="average", hidden=((16,),)),
    )
    return export_model(
        directory / "store", directory / "model", ["small", "large"], formats=list(FILE_BY_FORMAT)
    )
