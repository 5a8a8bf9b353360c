import csv
import json
import shutil

import numpy as np
import pytest

from cocktail_terminal.model_output import render_finetuning
from featurestore import CocktailError, Progress, extract_features
from featurestore.base.digest import compute_file_digest
from featurestore.base.runtimes import load_keras
from featurestore.dataset.annotations import Annotation, format_annotations_csv
from heads import Settings
from heads.fused import Classifier, Tuning, evaluate_model, finetune, fit
from heads.fused.artifact.metadata_file import read_model_metadata
from heads.fused.pipelines.finetune.training import BackboneTrainer
from tests.samples import generate_png, read_directory_files, write_file
from tests.tiny import make_tiny_resnet

pytestmark = pytest.mark.slow

TRAINING_OPTIONS = {"epochs": 4, "rate": 0.002, "batch": 8}


@pytest.fixture(scope="module")
def base_export(tmp_path_factory):
    """A model of two classes that form a checkerboard in colour space, inseparable by random features."""
    directory = tmp_path_factory.mktemp("tuning")
    rng = np.random.default_rng(0)
    for index in range(400):
        red, green = rng.integers(3, size=2)
        image = generate_png(index, (50 + 75 * red, 50 + 75 * green, rng.uniform(0, 255)), (32, 32))
        write_file(directory / f"data/{'odd' if (red + green) % 2 else 'even'}/{index}.png", image)
    backbone = make_tiny_resnet(directory, "tiny", 32)
    return fit(
        directory / "data",
        directory / "store",
        [backbone],
        directory / "model",
        settings=Settings(head="ridge"),
    ).export


def run_finetuning(base_export, output_directory, progress=None, **settings):
    root = base_export.folder.parent
    return finetune(
        base_export.folder,
        root / "data",
        output_directory,
        Tuning(**settings),
        progress=progress or Progress(),
    )


def load_backbone_weights(directory, name="tiny"):
    """Return the flattened weights of each layer of backbone `name`, by layer type, in forward order."""
    network = load_keras().saving.load_model(directory / "model.keras").get_layer(name)
    weights_by_type = {}
    network = network.layers[-1] if hasattr(network.layers[-1], "layers") else network
    for layer in filter(lambda layer: layer.weights, network.layers):
        weights_by_type.setdefault(type(layer).__name__, []).append(
            np.concatenate([w.ravel() for w in layer.get_weights()])
        )
    return weights_by_type


def detect_changed_layers(old_directory, new_directory, name="tiny"):
    """Return, by layer type, whether each layer's weights differ between the two models."""
    old_weights = load_backbone_weights(old_directory, name)
    new_weights = load_backbone_weights(new_directory, name)
    return {
        layer_type: [
            not np.array_equal(old, new)
            for old, new in zip(old_weights[layer_type], new_weights[layer_type], strict=True)
        ]
        for layer_type in old_weights
    }


@pytest.fixture(scope="module")
def finetuning(base_export, tmp_path_factory):
    return run_finetuning(base_export, tmp_path_factory.mktemp("tuned"), unfreeze=2, **TRAINING_OPTIONS)


def test_finetuning_improves_accuracy_and_writes_the_same_directory_layout(base_export, finetuning):
    assert finetuning.improved
    assert finetuning.test_accuracy > base_export.sweep.test.accuracy + 0.03
    expected_names = {file.name for file in base_export.folder.iterdir()} | {"finetune.csv"}
    assert {file.name for file in finetuning.folder.iterdir()} == expected_names
    before = base_export.sweep.test_predictions
    after = finetuning.export.sweep.test_predictions
    assert after.images == before.images
    predictions = Classifier(finetuning.folder).predict(
        base_export.folder.parent / "data" / image.path for image in after.images
    )
    np.testing.assert_allclose([p.probabilities for p in predictions], after.probabilities, atol=1e-3)
    assert np.mean([p.unfamiliar for p in predictions]) < 0.15
    rows = list(csv.DictReader(finetuning.log.read_text().splitlines()))
    assert [row["epoch"] for row in rows] == list("01234")
    assert float(rows[1]["rate"]) > float(rows[3]["rate"])
    assert "fine-tuned backbones" in (finetuning.folder / "model-card.md").read_text()
    assert str(finetuning.folder) not in (finetuning.folder / "model.json").read_text()


def test_training_on_the_frozen_prefix_matches_training_the_whole_network(
    base_export, finetuning, tmp_path, monkeypatch
):
    # The Keras engine does not cut the network, and without a head it runs for epoch 0 too.
    validate_initial_model = BackboneTrainer._validate_initial_model
    monkeypatch.setattr(
        BackboneTrainer, "_validate_initial_model", lambda self, _: validate_initial_model(self, None)
    )
    data = base_export.folder.parent / "data"
    tuning = Tuning(unfreeze=2, **TRAINING_OPTIONS)
    expected = finetune(base_export.folder, data, tmp_path, tuning, engine="keras")
    # The engines round differently, and each further epoch amplifies that.
    for actual_epoch, expected_epoch in zip(finetuning.epochs[:2], expected.epochs[:2], strict=True):
        assert actual_epoch.train_loss == pytest.approx(expected_epoch.train_loss, abs=1e-3)
        assert actual_epoch.valid_loss == pytest.approx(expected_epoch.valid_loss, abs=1e-3)


def test_finetuned_model_supports_saliency(base_export, finetuning):
    image_file = base_export.folder.parent / "data" / finetuning.export.sweep.test_predictions.images[0].path
    assert next(Classifier(finetuning.folder).explain(image_file)).heat.max() == 1


@pytest.mark.parametrize("min_accuracy", [0.3, 0.999])
def test_abstention_threshold_is_refitted_or_removed_with_a_warning(
    min_accuracy, base_export, tmp_path, notices
):
    model = shutil.copytree(base_export.folder, tmp_path / "model")
    metadata = json.loads((model / "model.json").read_text())
    metadata["promise"] = {"min_accuracy": min_accuracy, "threshold": 1, "answered": 0}
    (model / "model.json").write_text(json.dumps(metadata))
    tuning = Tuning(unfreeze=2, **TRAINING_OPTIONS)
    finetune(model, base_export.folder.parent / "data", tmp_path / "out", tuning, progress=notices)
    abstention = Classifier(tmp_path / "out").promise
    assert ("never abstains" in notices.text) == (abstention is None) == (min_accuracy > 0.9)
    assert abstention is None or (abstention.min_accuracy, abstention.threshold < 1) == (min_accuracy, True)


def test_only_unfrozen_layers_are_updated_and_batchnorm_stays_frozen(base_export, finetuning):
    assert detect_changed_layers(base_export.folder, finetuning.folder) == {
        "Conv2D": [False, True, True],
        "BatchNormalization": [False] * 3,
    }


def test_resumed_run_matches_an_uninterrupted_run(base_export, finetuning, tmp_path, notices):
    class InterruptingProgress(Progress):
        def stage(self, title, total=None):
            if title.startswith("Epoch 3"):
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_finetuning(base_export, tmp_path, InterruptingProgress(), unfreeze=2, **TRAINING_OPTIONS)
    resumed = run_finetuning(base_export, tmp_path, notices, unfreeze=2, **TRAINING_OPTIONS)
    assert "Resuming after epoch 2" in notices.text
    assert "Epoch 2:" not in notices.text
    losses = [[epoch.valid_loss for epoch in run.epochs] for run in (resumed, finetuning)]
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)


def test_run_without_improvement_stops_early_and_writes_the_base_model(base_export, tmp_path):
    result = run_finetuning(
        base_export, tmp_path, unfreeze="all", epochs=9, patience=1, rate=1, schedule="constant"
    )
    assert (result.improved, result.best_epoch) == (False, 0)
    assert len(result.epochs) < 10
    for file in ("model.keras", "model.json", "runtime/backbone1/model.bin"):
        assert (tmp_path / file).read_bytes() == (base_export.folder / file).read_bytes()


@pytest.mark.parametrize(
    "tuning_options",
    [{"unfreeze": "all", "epochs": 1, "rate": 1}, TRAINING_OPTIONS | {"unfreeze": 2}],
    ids=["no improvement", "equal accuracy"],
)
def test_existing_output_model_is_not_replaced_without_an_improvement(
    tuning_options, base_export, finetuning, tmp_path
):
    output_directory = shutil.copytree(finetuning.folder, tmp_path / "out")
    before = read_directory_files(output_directory)
    result = run_finetuning(base_export, output_directory, **tuning_options)
    assert read_directory_files(output_directory) == before
    assert (result.written, result.tuned) == (False, None)
    assert result.improved == (tuning_options["epochs"] > 1)
    assert result.test_accuracy == finetuning.test_accuracy
    assert f"test accuracy {finetuning.export.sweep.test}" in render_finetuning(result)[-1].plain
    with pytest.raises(CocktailError, match="another `out`"):
        run_finetuning(base_export, output_directory, from_scratch=True)


def test_from_scratch_reinitialises_the_weights(base_export, tmp_path):
    result = run_finetuning(base_export, tmp_path, from_scratch=True, epochs=2)
    base_kernel = load_backbone_weights(base_export.folder)["Conv2D"][0]
    retrained_kernel = load_backbone_weights(tmp_path)["Conv2D"][0]
    assert abs(np.corrcoef(base_kernel, retrained_kernel)[0, 1]) < 0.1
    assert all(detect_changed_layers(base_export.folder, tmp_path)["BatchNormalization"])
    assert result.trained
    assert json.loads((tmp_path / "model.json").read_text())["finetuned"]["from_scratch"]


def test_base_model_cannot_be_overwritten(base_export):
    with pytest.raises(CocktailError, match="overwritten"):
        run_finetuning(base_export, base_export.folder / ".." / "model")


def test_backbones_with_different_sizes_and_framings_are_both_updated(base_export, tmp_path):
    data = base_export.folder.parent / "data"
    store = tmp_path / "store"
    backbones = [make_tiny_resnet(tmp_path, "tiny", 32), make_tiny_resnet(tmp_path, "wide", 48, seed=1)]
    extract_features(data, store, backbones[1:], framing="crop")
    fit(data, store, backbones, tmp_path / "model", settings=Settings(head="ridge", together=True))
    result = finetune(tmp_path / "model", data, tmp_path / "out", Tuning(unfreeze=2, **TRAINING_OPTIONS))
    assert result.improved
    recipes = read_model_metadata(result.folder).recipes
    assert [recipe.frame for recipe in recipes] == [(32, "squash"), (48, "crop")]
    for name in ("tiny", "wide"):
        assert detect_changed_layers(tmp_path / "model", result.folder, name)["Conv2D"] == [False, True, True]
    expected = result.export.sweep.test_predictions
    predictions = Classifier(result.folder).predict(data / image.path for image in expected.images)
    np.testing.assert_allclose([p.probabilities for p in predictions], expected.probabilities, atol=1e-3)


@pytest.mark.parametrize("max_batch_size", [4, 0])
def test_batch_size_is_reduced_on_out_of_memory_error(
    max_batch_size, base_export, tmp_path, notices, monkeypatch
):
    model_class = load_keras().Model

    def train_with_memory_limit(self, pixels, targets, original=model_class.train_on_batch):
        if len(targets) > max_batch_size:
            raise RuntimeError("Dst tensor is not initialized.")
        return original(self, pixels, targets)

    monkeypatch.setattr(model_class, "train_on_batch", train_with_memory_limit)
    if max_batch_size:
        assert len(run_finetuning(base_export, tmp_path / "out", notices, epochs=1).epochs) == 2
        assert "batch size to 4" in notices.text
    else:
        with pytest.raises(CocktailError, match=r"memory.* 2 images"):
            run_finetuning(base_export, tmp_path / "out", epochs=1)


def test_finetune_and_evaluate_apply_the_stored_annotations(base_export, tmp_path, notices):
    data = base_export.folder.parent / "data"
    store = tmp_path / "store"
    annotations = [
        Annotation(f"odd/{file.name}", compute_file_digest(file), "label", "uneven")
        for file in (data / "odd").iterdir()
    ]
    write_file(store / "answers.csv", format_annotations_csv(annotations).encode())
    result = finetune(
        base_export.folder, data, tmp_path / "out", Tuning(epochs=1), store=store, progress=notices
    )
    assert result.metadata_document["classes"] == ["even", "uneven"]
    assert f"{len(annotations)} relabelled" in notices.text
    scoring = evaluate_model(tmp_path / "out", data, store=store)
    assert scoring.evaluation.score.accuracy == result.test_accuracy
