"""Selection of a cache's numerical precision, and int8 models."""

from types import SimpleNamespace

import numpy as np
import pytest

from featurestore import CATALOGUE, extract_features, inspect_store, prune_store, read_features
from featurestore.backbones.recipe import make_recipe
from featurestore.base.progress import SILENT
from featurestore.base.runtimes import load_openvino
from featurestore.engines import openvino_runner, precision_check, quantisation, timing
from featurestore.engines.compiled_model import CompiledModel
from featurestore.engines.conversion import load_converted_model
from featurestore.engines.openvino_runner import OpenVinoRunner
from featurestore.engines.precision_check import compute_feature_error
from featurestore.engines.processor import find_max_int8_weight
from featurestore.engines.quantisation import run_calibration
from featurestore.engines.worker import Worker
from featurestore.extraction import embed, precision
from featurestore.extraction.prompt_encoder import PromptEncoder
from featurestore.store.directory import Store
from tests.samples import flip_byte, generate_png, read_cache, write_colour_dataset, write_file
from tests.tiny import A, FakeEngine, make_tiny_resnet, make_tiny_siglip, quantise_on_images


class HalfEngine(FakeEngine):
    """An engine that adds `error` to its 16-bit features, or fails to compile them if `error` is None."""

    half_precision = "f16"

    def __init__(self, error):
        super().__init__()
        self._error = error

    def load_runner(self, recipe, progress):
        if self._error is None and recipe.precision == self.half_precision:
            raise RuntimeError("object is not initialized")
        exact = super().load_runner(recipe.f32_recipe, progress)

        def run(images):
            return (
                row + self._error if recipe.precision == self.half_precision else row for row in exact(images)
            )

        run.concurrency = 1
        run.preferred_batch_size = 4
        return run


@pytest.fixture
def use_engine(monkeypatch):
    monkeypatch.setattr(precision.PrecisionSelector, "_saves_time", lambda *_: True)
    return lambda engine: monkeypatch.setattr(embed, "choose_engine", lambda name, progress: engine)


@pytest.mark.parametrize(
    ("error", "requested", "expected"),
    [
        (0.001, "auto", "f16"),
        (1, "auto", "f32"),
        (np.inf, "auto", "f32"),
        (None, "auto", "f32"),
        (0, "f32", "f32"),
    ],
)
def test_half_precision_is_used_only_if_the_feature_error_is_small(
    error, requested, expected, use_engine, data, store
):
    use_engine(HalfEngine(error))
    assert extract_features(data, store, [A], precision=requested).precisions == {"a": expected}
    assert read_features(store).origins["a"].recipe.precision == expected


@pytest.mark.parametrize("first", ["f16", "f32"])
def test_moving_to_another_device_recomputes_nothing(first, use_engine, data, store):
    engines = [HalfEngine(0.001), FakeEngine()]
    if first != "f16":
        engines.reverse()
    use_engine(engines[0])
    extract_features(data, store, [A])
    use_engine(engines[1])
    write_file(data / "red/new.png", generate_png(99))
    second_run = extract_features(data, store, [A])
    assert (second_run.computed, second_run.precisions) == ({"a": 1}, {"a": first})


def test_precision_check_uses_only_training_images(use_engine, data, store, monkeypatch):
    use_engine(HalfEngine(0.001))
    checked_tasks = []
    original_check = Worker.check_precision
    monkeypatch.setattr(
        Worker,
        "check_precision",
        lambda *arguments: (checked_tasks.extend(arguments[-1]), original_check(*arguments))[1],
    )
    extract_features(data, store, [A])
    splits = {image.hash: image.split for image in read_features(store).photos}
    assert [splits[task.key] for task in checked_tasks] == ["train"] * precision_check.MAX_CHECK_IMAGES


@pytest.fixture
def extract_int8(tmp_path, store, monkeypatch):
    """Return a function that extracts in int8. It requires no speedup, since its backbone is tiny."""
    monkeypatch.setattr(precision_check, "MIN_SPEEDUP", 0)
    tiny = make_tiny_resnet(tmp_path, "tiny", 32)
    data = write_colour_dataset(tmp_path / "data", 20)
    return lambda **options: extract_features(
        data, store, [tiny], **{"precision": "int8", "engine": "openvino"} | options
    )


@pytest.mark.slow
def test_adding_images_does_not_recalibrate(extract_int8, store, tmp_path):
    assert extract_int8().precisions == {"tiny": "int8"}
    before = read_cache(store / "tiny.h5")
    recipe = read_features(store).origins["tiny"].recipe
    for seed in range(30):
        write_file(tmp_path / f"data/red/new{seed}.png", generate_png(9000 + seed, (255, 255, 0)))
    assert extract_int8().computed == {"tiny": 30}
    assert read_features(store).origins["tiny"].recipe == recipe
    assert before.items() <= read_cache(store / "tiny.h5").items()


@pytest.mark.slow
def test_int8_and_float_embeddings_are_stored_separately(extract_int8, store):
    extract_int8()
    int8_features = read_features(store).arrays["tiny"]
    assert extract_int8(precision="auto").computed == {"tiny": 0}
    assert extract_int8(precision="f32").computed == {"tiny": 60}
    assert 1e-4 < compute_feature_error(int8_features, read_features(store).arrays["tiny"]) < 0.05
    assert extract_int8().computed == {"tiny": 0}
    assert inspect_store(store).caches[0].precision == "int8"
    prune_store(store)
    assert extract_int8().computed == {"tiny": 0}
    assert extract_int8(precision="f32").computed == {"tiny": 60}
    prune_store(store)
    assert not list(store.glob("quantised/*"))


@pytest.mark.slow
def test_damaged_int8_model_is_rebuilt(extract_int8, store):
    extract_int8()
    before = read_cache(store / "tiny.h5")
    flip_byte(*store.glob("quantised/*/model.bin"))
    extract_int8()
    assert read_cache(store / "tiny.h5") == before


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("MAX_FEATURE_ERROR", 0, "the limit of 0%"), ("MIN_SPEEDUP", 99, "speedup over f32 is only")],
)
def test_failed_int8_check_is_reported_and_not_repeated(
    limit, value, reason, extract_int8, notices, monkeypatch
):
    monkeypatch.setattr(precision_check, limit, value)
    assert extract_int8(progress=notices).precisions == {"tiny": "f32"}
    monkeypatch.setattr(precision_check, "quantise_model", None)
    assert extract_int8(progress=notices).computed == {"tiny": 0}
    assert notices.text.count("tiny stays in float") == notices.text.count(reason) == 2


@pytest.mark.slow
def test_int8_on_another_engine_stays_in_float_for_that_run_only(extract_int8, notices):
    assert extract_int8(engine="keras", progress=notices).precisions == {"tiny": "f32"}
    assert "int8 requires OpenVINO" in notices.text
    assert extract_int8().precisions == {"tiny": "int8"}


def test_quantisation_preserves_channels_of_very_different_ranges():
    """One range for the whole tensor would round the low-magnitude channels to zero."""
    openvino = load_openvino()
    rng = np.random.default_rng(0)
    ops = openvino.opset13
    scales = np.logspace(-2, 2, 16, dtype="f4")
    pixels = ops.parameter([1, 8, 8, 3], np.uint8)
    x = ops.matmul(
        ops.convert(pixels, np.float32), rng.normal(size=(3, 16)).astype("f4") * scales, False, False
    )
    x = ops.matmul(ops.relu(x), rng.normal(size=(16, 16)).astype("f4") / scales[:, None], False, False)
    model = openvino.Model([ops.reshape(x, [1, -1], False)], [pixels])
    images = rng.integers(0, 256, (40, 8, 8, 3), np.uint8)
    exact, quantised_features = (
        list(OpenVinoRunner(variant)(images[:8]))
        for variant in (model, quantise_on_images(model, images[8:]))
    )
    assert 1e-4 < compute_feature_error(quantised_features, exact) < 0.15


def test_quantisation_stores_int8_kernels_and_keeps_the_original_model(tmp_path):
    model = load_converted_model(make_recipe(make_tiny_resnet(tmp_path, "tiny", 32)), SILENT)
    quantised = quantise_on_images(model, np.random.default_rng(0).integers(0, 256, (8, 32, 32, 3), np.uint8))

    def count_int8_weights(model):
        constants = [node.data for node in model.get_ops() if node.get_type_name() == "Constant"]
        return sum(data.size for data in constants if data.dtype == np.int8)

    assert (count_int8_weights(model), count_int8_weights(quantised)) == (0, 2 * 16 * 16 * 3 * 3)


def test_half_precision_is_not_checked_on_a_device_without_it():
    decision, _ = precision_check.check_half_precision(
        FakeEngine(), make_recipe(A), np.zeros((4, 8, 8, 3), np.uint8), SILENT
    )
    assert (decision.recipe.precision, decision.was_checked) == ("f32", False)


def test_feature_error_is_that_of_the_worst_block():
    exact = np.random.default_rng(0).normal(size=(50, 8)) * np.repeat([100, 1], 4)
    assert compute_feature_error(exact + 0.5, exact) < 0.01
    assert compute_feature_error(exact + 0.5, exact, (0, 4, 8)) > 0.4


@pytest.fixture
def set_speedups(monkeypatch):
    """Return a function that simulates a processor with the given speedups over f32."""

    def set_speedups(**speedups):
        monkeypatch.setattr(timing, "detect_half_precision", lambda: "bf16" if "bf16" in speedups else None)
        for module in (timing, precision, precision_check):
            monkeypatch.setattr(module, "get_speedup", speedups.get)

    return set_speedups


@pytest.mark.parametrize(
    ("speedups", "backbone", "image_count", "expected"),
    [
        ({"int8": 2.9, "bf16": 0.6}, "siglip2-base", 120, ["int8"]),  # A Xeon without AMX.
        ({"int8": 2.9, "bf16": 0.6}, "siglip2-base", 30, []),
        ({"int8": 2.9, "bf16": 0.6}, "inception-resnet-v2", 5000, []),
        ({"int8": 2.9, "bf16": 1.8}, "siglip2-base", 120, ["int8", "half"]),
        ({"int8": 2.9, "bf16": 1.8}, "efficientnet-b0", 120, []),
        ({"int8": 2.9, "bf16": 1.8}, "efficientnet-b0", 1000, ["half"]),
        ({"int8": 2.0, "bf16": 4.0}, "siglip2-base", 120, ["half", "int8"]),
        ({"int8": 0.9, "bf16": 1.9}, "siglip2-base", 5000, ["half"]),  # int8 is simulated.
        ({"int8": 1.05}, "siglip2-base", 5000, []),  # No VNNI.
    ],
)
def test_auto_checks_the_precisions_that_save_time_from_the_fastest(
    speedups, backbone, image_count, expected, set_speedups, store
):
    set_speedups(**speedups)
    checked_precisions = []

    def reject_precision(recipe, precision, hashes):
        checked_precisions.append(precision)
        return precision_check.PrecisionDecision(recipe, "rejected", was_checked=False)

    extractor = SimpleNamespace(uses_local_cpu=True, uses_gpu=False, check_precision=reject_precision)
    selector = precision.PrecisionSelector("auto", Store(store), [], image_count, SILENT)
    recipe = make_recipe(CATALOGUE[backbone])
    assert selector.select_precision(recipe, extractor, list) == recipe
    assert checked_precisions == expected


@pytest.mark.parametrize(("uses_gpu", "expected"), [(False, ["half"]), (True, [])])
def test_compilation_cost_depends_on_the_cluster_device(uses_gpu, expected, store):
    extractor = SimpleNamespace(uses_local_cpu=False, uses_gpu=uses_gpu)
    selector = precision.PrecisionSelector("auto", Store(store), [], 100, SILENT)
    assert selector._rank_precisions(make_recipe(CATALOGUE["siglip2-base"]), extractor) == expected


def test_auto_int8_compiles_the_backbone_once_in_each_precision(data, store, tmp_path, monkeypatch):
    monkeypatch.setattr(precision, "_get_gmacs", lambda recipe: 100)
    monkeypatch.setattr(PromptEncoder, "encode_prompts", lambda *_: None)  # It compiles the text tower.
    compiled_models = []
    for module in (quantisation, openvino_runner):
        monkeypatch.setattr(
            module,
            "CompiledModel",
            lambda model, *args, **kwargs: (
                compiled_models.append(model) or CompiledModel(model, *args, **kwargs)
            ),
        )
    result = extract_features(data, store, [make_tiny_siglip(tmp_path)], engine="openvino")
    assert result.precisions == {"siglip": "int8"}
    assert [find_max_int8_weight(model) for model in compiled_models] == [0, 63]


def test_requested_int8_stays_in_float_only_on_a_processor_where_it_is_slow(
    set_speedups, data, store, tmp_path, notices
):
    options = {"backbones": [make_tiny_siglip(tmp_path)], "engine": "openvino", "precision": "int8"}
    set_speedups(int8=0.9)
    assert extract_features(data, store, progress=notices, **options).precisions == {"siglip": "f32"}
    assert "0.90×" in notices.text
    set_speedups(int8=3)
    assert extract_features(data, store, **options).precisions == {"siglip": "int8"}


def test_calibration_embeddings_equal_those_of_the_f32_model(tmp_path):
    recipe = make_recipe(make_tiny_siglip(tmp_path))
    model = load_converted_model(recipe, SILENT)
    images = np.random.default_rng(0).integers(0, 256, (4, recipe.size, recipe.size, 3), np.uint8)
    actual = [output.embedding for output in run_calibration(model, images)]
    assert compute_feature_error(actual, list(OpenVinoRunner(model)(images))) < 1e-4


def test_gelu_channel_inactive_during_calibration_is_not_clipped():
    openvino = load_openvino()
    rng = np.random.default_rng(0)
    ops = openvino.opset13
    pixels = openvino.opset13.parameter([1, 8, 8, 3], np.uint8)
    x = ops.matmul(ops.convert(pixels, np.float32), np.eye(3, 16, dtype="f4") / 10, False, False)
    x = ops.matmul(ops.gelu(x, "erf"), rng.normal(size=(16, 16)).astype("f4"), False, False)
    model = openvino.Model([ops.reshape(x, [1, -1], False)], [pixels])
    images = rng.integers(0, 256, (8, 8, 8, 3), np.uint8)
    quantised = quantise_on_images(model, images * np.uint8([1, 0, 0]))
    assert (
        1e-4
        < compute_feature_error(
            *(np.array(list(OpenVinoRunner(variant)(images))) for variant in (quantised, model))
        )
        < 0.03
    )
