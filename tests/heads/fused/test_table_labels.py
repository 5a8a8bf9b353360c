"""A model records that a table gave its labels, also when the table was found automatically."""

import pytest

from featurestore.base.errors import DataError
from featurestore.base.progress import SILENT
from featurestore.store.directory import Store
from heads import Settings
from heads.fused import fit
from heads.fused.artifact.training_manifest import read_training_manifest
from heads.fused.pipelines.finetune.images import plan_dataset
from tests.samples import generate_png, write_file
from tests.tiny import make_tiny_resnet


def write_table(directory, labels):
    rows = [f"{index}.png,{label}" for index, label in enumerate(labels)]
    write_file(directory / "metadata.csv", "\n".join(["file_name,label", *rows]).encode())


def test_fine_tuning_accepts_an_edited_table_and_rejects_directory_labels(store, tmp_path):
    for index in range(20):
        image = generate_png(index, (200 * (index % 2), 50, 50))
        write_file(tmp_path / f"flat/{index}.png", image)
        write_file(tmp_path / f"by-year/{2020 + index // 10}/{index}.png", image)
    labels = ["dark", "red"] * 10
    write_table(tmp_path / "flat", labels)
    backbones = [make_tiny_resnet(tmp_path, "tiny", 32)]
    model = tmp_path / "model"
    fit(tmp_path / "flat", store, backbones, model, settings=Settings(head="ridge"), formats=["runtime"])
    manifest = read_training_manifest(model)
    assert manifest.from_table

    write_table(tmp_path / "flat", ["red", *labels[1:]])
    plan = plan_dataset(
        tmp_path / "flat", Store(store), task="class", training_manifest=manifest, progress=SILENT
    )
    assert plan.manifest.from_table
    with pytest.raises(DataError, match="`labels`"):
        plan_dataset(
            tmp_path / "by-year", Store(store), task="class", training_manifest=manifest, progress=SILENT
        )
