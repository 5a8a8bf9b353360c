import re

import numpy as np
import pytest

from featurestore import CocktailError, extract_features
from featurestore.base.spreadsheet import format_csv
from featurestore.dataset.records import ImageRecord
from heads import Combination, Score, Settings, compare_sweeps, load_sweep, search_heads
from heads.report.figures import compute_pareto_front
from heads.report.plot import AxisOptions, Dot, Plot
from heads.report.sentences import describe_winner_difference
from heads.report.thumbnail import create_thumbnail_url
from tests.heads.synthetic_features import Y, make_bit_features, write_store
from tests.samples import MARKUP, generate_png, write_colour_dataset, write_file
from tests.tiny import A, B

RIDGE = Settings(head="ridge")


def open_and_read_text(page, file):
    page.goto(file.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return page.inner_text("body")


@pytest.mark.slow
def test_report_shows_thumbnails_and_escapes_class_names(page, engine, store, tmp_path):
    data = write_colour_dataset(tmp_path / "data", 40)
    for i in range(20):
        write_file(data / f"red/{MARKUP}{i}.png", generate_png(9000 + i, (50, 50, 200)))
    (data / "red").rename(data / MARKUP)
    extract_features(data, store, [A, B])
    search_heads(store, settings=Settings(hidden=((8,),)))
    text = open_and_read_text(page, compare_sweeps(store).page)
    for expected_text in (
        MARKUP,
        "Learning curves",
        "What each backbone adds",
        "Worst errors",
        "Likely label errors",
    ):
        assert expected_text in text
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert widths
    assert all(widths)
    assert page.locator("svg.plot").count() == 4


@pytest.mark.slow
def test_two_sweeps_are_compared_on_their_validation_images(page, store):
    first = search_heads(write_store(store, make_bit_features()), ["low"], RIDGE, name="one")
    second = search_heads(store, ["low", "high"], RIDGE, name="two")
    gain = 100 * (second.winner.valid.accuracy - first.winner.valid.accuracy)
    assert f"by {gain:+.1f} " in describe_winner_difference(first, second)
    assert re.search("two is significantly .*accurate", describe_winner_difference(second, first))
    assert describe_winner_difference(first, second) in open_and_read_text(
        page, compare_sweeps(store, "one", "two").page
    )


@pytest.mark.slow
def test_stale_sweep_without_test_images_has_a_report(store, notices):
    search_heads(write_store(store, make_bit_features(splits=["train"] * len(Y))), settings=RIDGE)
    text = compare_sweeps(write_store(store, make_bit_features()), progress=notices).page.read_text()
    assert "winner, by nested cross-validation" in text
    assert "there is no audit" in text
    assert "is of older data" in text
    assert "used outdated features" in notices.text


@pytest.mark.slow
def test_only_a_report_is_overwritten(store, tmp_path):
    search_heads(write_store(store, make_bit_features()), settings=RIDGE)
    for _ in range(2):
        compare_sweeps(store, out=tmp_path / "report.html")
    with pytest.raises(CocktailError, match="not a report"):
        compare_sweeps(store, out=write_file(tmp_path / "mine.html", b"mine"))
    assert (tmp_path / "mine.html").read_bytes() == b"mine"


def test_thumbnails_come_only_from_the_data_directory(data):
    outside = write_file(data.parent / "private.png", generate_png(0))
    paths = "red/0.png", "../private.png", str(outside), "absent.png"
    has_thumbnail = [bool(create_thumbnail_url(data, ImageRecord(path, ""))) for path in paths]
    assert has_thumbnail == [True, False, False, False]


def test_pareto_front_matches_brute_force():
    points = np.random.default_rng(0).integers(1, 20, (60, 2)).tolist()
    front = compute_pareto_front(
        [
            Combination(
                backbones=(),
                kind="",
                head="",
                valid=Score(correct, 20),
                cost_ms=cost,
                difference=None,
                balanced_accuracy=0,
                log_loss=0,
            )
            for cost, correct in points
        ]
    )

    def is_dominated(point):
        return any(other[0] <= point[0] and other[1] >= point[1] and other != point for other in points)

    expected = {tuple(point) for point in points if not is_dominated(point)}
    assert [(combination.cost_ms, combination.valid.correct) for combination in front] == sorted(expected)


def test_labels_of_dots_do_not_overlap():
    dots = [
        Dot(x, y, interval=(y, y), style="c0", label=f"#{x}", title="")
        for x, y in ((0, 0), (99, 1), (100, 1))
    ]
    plot = Plot(AxisOptions("x"), AxisOptions("y"), [], dots)
    assert list(map(plot.get_visible_label, dots)) == ["#0", "", "#100"]


def test_csv_escapes_text_that_looks_like_a_formula():
    assert format_csv([["=1+1", " @a", "-1+1", "-1", -0.5, "a,b"]]) == "'=1+1,' @a,'-1+1,-1,-0.5,\"a,b\"\r\n"


@pytest.mark.slow
def test_report_of_a_stale_sweep_is_kept_with_a_warning(engine, data, store, notices):
    for i in range(5):
        write_file(data / f"red/wrong{i}.png", generate_png(9000 + i, (50, 50, 200)))
    extract_features(data, store, [A])
    january_sweep = search_heads(store, settings=RIDGE, name="jan")
    original_html = compare_sweeps(store, "jan").page.read_text()
    extract_features(write_colour_dataset(data, 20), store, [A])
    search_heads(store, settings=RIDGE, name="feb")
    compare_sweeps(store, "jan", "feb", progress=notices)
    kept_html = [compare_sweeps(store, "jan", progress=notices).page.read_text() for _ in range(2)]
    warning = re.search('\n<p class="warning">The sweep is of older data.*?</p>', kept_html[0])[0]
    assert kept_html[1].replace(warning, "", 1) == original_html
    assert '<img src="data:' in original_html
    assert "jan: The sweep is of older data" in (store / "sweeps/jan+feb.html").read_text()
    assert "cocktail heads" not in notices.text
    assert '<img src="data:' in compare_sweeps(store, "jan", out=store / "other.html").page.read_text()

    search_heads(store, settings=RIDGE, name="jan", progress=notices)
    assert "Renamed it to jan.1" in notices.text
    assert load_sweep(store, name="jan.1").combinations == january_sweep.combinations
    assert compare_sweeps(store, "jan.1").page.read_text() == kept_html[0]
