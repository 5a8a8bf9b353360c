"""The scikit-learn estimators and the embedding transformer."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import make_regression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from featurestore import CocktailError, Embedder, extract_features, read_features
from heads import HeadClassifier, HeadRegressor, Settings, search_heads
from tests.samples import MARKUP, write_file
from tests.tiny import A, B, make_fake_backbone

FAST_SETTINGS = Settings(hidden=((8,),), dropouts=(0.2,), l2s=(0.01,), ridge_l2s=(0.25,), epochs=1)


@pytest.mark.slow
@parametrize_with_checks([HeadClassifier(settings=FAST_SETTINGS), HeadRegressor(settings=FAST_SETTINGS)])
def test_estimators_pass_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
@pytest.mark.parametrize("feature_count", [1, 10, 100])
def test_regressor_fits_narrow_and_wide_features_of_any_scale(feature_count):
    x, y = make_regression(900, feature_count, n_informative=feature_count, noise=5, random_state=0)
    x *= np.logspace(0, 4 if feature_count < 64 else 0, feature_count)
    model = HeadRegressor().fit(x[:600], y[:600])
    low, high = model.predict_interval(x[600:]).T
    assert model.score(x[600:], y[600:]) > 0.97
    assert 0.84 < np.mean((low <= y[600:]) & (y[600:] <= high)) < 0.97


def test_groups_are_held_out_together_and_blocks_are_searched():
    rng = np.random.default_rng(0)
    groups = np.arange(300) // 10
    y = np.arange(300) // 10 % 2
    x = np.hstack(
        [
            rng.normal(size=(30, 70))[groups] + rng.normal(size=(300, 70)),
            y[:, None] + 0.3 * rng.normal(size=(300, 1)),
        ]
    )

    def compute_accuracies(**fit_arguments):
        model = HeadClassifier({"subject": 70, "sign": 1}, head="ridge").fit(x, y, **fit_arguments)
        return {combination.backbones: combination.valid.accuracy for combination in model.combinations_}

    assert compute_accuracies()["subject",] > 0.8 > 0.7 > compute_accuracies(groups=groups)["subject",]
    with pytest.raises(ValueError, match="sum to the 71"):
        HeadClassifier([70]).fit(x, y)


@pytest.mark.slow
def test_pipeline_embeds_each_image_once(engine, data, store):
    files = sorted(data.rglob("*.png"))
    computed_rows = []
    engine.before_image = lambda: computed_rows.append(1)
    embedder = Embedder([A, B], store)
    y = [file.parent.name for file in files]
    pipeline = make_pipeline(embedder, HeadClassifier(embedder.widths))
    assert cross_val_score(pipeline, files, y, cv=3).min() > 0.9
    computed_rows.clear()
    assert (
        GridSearchCV(pipeline, {"headclassifier__head": ["ridge", "dense"]}, cv=2).fit(files, y).best_score_
        > 0.9
    )
    assert extract_features(data, store, [A, B]).computed == {"a": 0, "b": 0}
    assert not computed_rows
    cached = read_features(store)
    assert np.array_equal(
        embedder.transform([data / record.path for record in cached.photos]),
        np.hstack([*cached.arrays.values()]),
    )


def test_paths_images_and_arrays_give_the_same_embeddings(engine, data, store):
    file = data / "red/0.png"
    embedder = Embedder([A], store)
    with Image.open(file) as image:
        embeddings = embedder.fit_transform([file, str(file), image, np.asarray(image), file.read_bytes()])
        assert embeddings.shape == (5, len(embedder.get_feature_names_out()))
        assert (embeddings == embeddings[0]).all()
        engine.loaded_backbones.clear()
        assert np.array_equal(embedder.transform(np.asarray(image)[None]), embeddings[:1])
        assert not engine.loaded_backbones
    for unreadable_file in (write_file(data / "bad.png", b"junk"), data / "absent.png"):
        with pytest.raises(CocktailError, match=f"Cannot read .*{unreadable_file.name}"):
            embedder.transform([file, unreadable_file])


@pytest.mark.slow
def test_sweep_renders_as_an_html_table(engine, data, store, page):
    extract_features(data, store, [A, make_fake_backbone(MARKUP)])
    page.set_content(search_heads(store, settings=Settings(head="ridge"))._repr_html_())
    assert page.locator("tr").count() == 4
    assert MARKUP in page.inner_text("table")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected_output"),
    [("tags", "Test mean average precision: 0.9"), ("number", "Ink: "), ("scikit_learn", "Accuracy: 0.")],
)
def test_example_scripts_run(name, expected_output, hub_reachable, tmp_path):
    script = Path(__file__).parents[3] / f"examples/{name}.py"
    process = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert expected_output in process.stdout
