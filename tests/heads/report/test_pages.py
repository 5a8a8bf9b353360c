"""The HTML reports in a browser: layout on phones and in print, links, and suggested commands."""

import html
import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.request import url2pathname

import numpy as np
import pytest
from msgspec import structs

from featurestore import extract_features
from featurestore.base.progress import SILENT
from featurestore.store.directory import Store
from heads import Settings, audit_store, compare_sweeps, search_heads
from heads.report import figures, tables
from heads.report.sentences import describe_winner_difference
from heads.sweeps.files import save_sweep
from tests.heads.synthetic_features import make_bit_features, make_blobs, make_features, write_store
from tests.pages import (
    FIND_OVERFLOW_SCRIPT,
    assert_accessible_and_responsive,
    assert_prints_every_row,
    expand_details,
    parametrise_browsers,
)
from tests.samples import MARKUP, generate_png, write_colour_dataset, write_file
from tests.test_cli import COCKTAIL
from tests.tiny import A, B

RIDGE = Settings(head="ridge")
MISLABELLED_COUNT = 30


def search_synthetic_store(store, class_count, **settings):
    y = np.arange(2400) % class_count
    labels = [f"n{index:08}-Staffordshire_bull_terrier_{index}" for index in y]
    arrays = {
        name: make_blobs(y, separation=0.5 if class_count > 2 else 0.1, seed=seed)
        for seed, name in enumerate(["inception-resnet-v2", "b"])
    }
    write_store(store, make_features(arrays, labels, np.repeat(["train", "valid", "test"], [1200, 600, 600])))
    return search_heads(store, settings=replace(RIDGE, **settings))


@pytest.mark.slow
@parametrise_browsers
@pytest.mark.parametrize("class_count", [2, 120])
def test_sweep_report_passes_the_layout_checks(class_count, page, store):
    search_synthetic_store(store, class_count, metric="log-loss")
    page.goto(compare_sweeps(store).page.as_uri())
    assert sum(map(int, page.locator(".matrix").last.locator("td[data-name]").all_text_contents())) == 600
    assert_prints_every_row(page)
    assert_accessible_and_responsive(page)
    for link in page.locator("nav a").all():
        assert page.locator(link.get_attribute("href")).text_content() == link.text_content()


@pytest.mark.slow
def test_layout_checks_detect_a_table_in_a_scroll_container(page, store):
    search_synthetic_store(store, 120)
    page.goto(compare_sweeps(store).page.as_uri())
    page.add_style_tag(content=".grid { display: block; width: 150px; max-height: 300px; overflow: auto }")
    assert page.evaluate(FIND_OVERFLOW_SCRIPT)
    for check in (assert_prints_every_row, assert_accessible_and_responsive):
        with pytest.raises(AssertionError):
            check(page)


@pytest.mark.slow
@parametrise_browsers
def test_confusion_matrix_headers_stay_visible_when_scrolled(page, store):
    search_synthetic_store(store, 120)
    page.goto(compare_sweeps(store).page.as_uri())
    expand_details(page)
    matrix = page.locator(".matrix").last
    matrix.evaluate("(box) => box.scrollTo(9999, 9999)")
    box = matrix.bounding_box()
    row = matrix.locator("tbody th").last.bounding_box()
    column = matrix.locator("thead th").last.bounding_box()
    assert (row["x"], column["y"]) == pytest.approx((box["x"], box["y"]), abs=1)
    assert matrix.locator("tbody tr").last.locator(".right").bounding_box()["x"] == pytest.approx(
        column["x"], abs=1
    )


@pytest.mark.slow
@parametrise_browsers
def test_two_sweeps_share_their_metric_and_axes(page, store):
    settings = replace(RIDGE, metric="log-loss")
    first = search_heads(write_store(store, make_bit_features()), ["low"], settings, name="one")
    second = search_heads(store, settings=settings, name="two")
    assert tables.compute_winner_difference(first, second)[0].mean == pytest.approx(
        first.winner.log_loss - second.winner.log_loss, abs=1e-4
    )
    assert re.search("two is significantly .*log loss", describe_winner_difference(first, second))
    page.goto(compare_sweeps(store, "one", "two").page.as_uri())
    left, right = (plot.locator("> text").all_text_contents() for plot in page.locator(".plot").all())
    assert left == right
    assert "Validation log loss" in left
    assert page.locator(".grid").count() == 3
    assert "Valid accuracy" not in page.inner_text("main")
    assert_prints_every_row(page)
    assert_accessible_and_responsive(page)


@pytest.mark.parametrize("metric", ["accuracy", "balanced-accuracy", "log-loss"])
def test_cost_plot_markers_follow_the_table_order(metric, store):
    sweep = search_heads(write_store(store, make_bit_features()), settings=replace(RIDGE, metric=metric))
    heights = [dot.y for dot in figures.build_cost_plot(sweep).dots]  # The first rank is drawn last.
    assert heights == pytest.approx(sorted(heights, reverse=metric == "log-loss"))
    assert heights[-1] == sweep.combinations[0].get_value(metric)


@pytest.mark.slow
def test_ineligible_combinations_are_not_ranked_plotted_or_recommended(store):
    sweep = search_heads(
        write_store(store, make_bit_features()), settings=Settings(head="dense", hidden=((8,),))
    )
    sweep = structs.replace(
        sweep, combinations=[*sweep.combinations, replace(sweep.winner, kind="ridge", cost_ms=1)]
    )
    dense = [combination for combination in sweep.combinations if combination.kind == "dense"]
    rows = tables.build_ranking_table(sweep).rows
    assert (
        [bool(row[0]) for row in rows]
        == [row[-1] == "dense" for row in rows]
        == [row[-2] != "ineligible" for row in rows]
    )
    assert len(figures.build_cost_plot(sweep).dots) == len(dense) < len(rows)
    assert sweep.cheapest is None


@pytest.fixture
def mislabelled_data(tmp_path):
    data = write_colour_dataset(tmp_path / "my photos", 200)
    for i in range(MISLABELLED_COUNT):
        write_file(
            data / f"red/{MARKUP} #{i}.png", generate_png(9000 + i, [(50, 50, 200), (50, 200, 50)][i % 2])
        )
    return data


@pytest.mark.slow
@parametrise_browsers
def test_every_label_issue_is_shown_and_links_to_its_file(engine, mislabelled_data, page, store):
    extract_features(mislabelled_data, store, [A, B])
    search_heads(store, settings=RIDGE)
    flagged_files = [mislabelled_data / issue.photo.path for issue in audit_store(store).suspects]
    page.goto(compare_sweeps(store).page.as_uri())
    links = page.eval_on_selector_all("figure:has(img) a", "(links) => links.map((link) => link.pathname)")
    assert len(flagged_files) > 12
    assert set(flagged_files) <= {Path(url2pathname(link)) for link in links}
    assert page.locator(".warning").count() == 0
    assert_accessible_and_responsive(page)

    shutil.rmtree(mislabelled_data / "red")
    page.goto(compare_sweeps(store, out=store / "later.html").page.as_uri())
    assert f"not found in {mislabelled_data}" in page.inner_text(".warning")


@pytest.mark.slow
def test_suggested_commands_run_from_any_working_directory(hub_reachable, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    extract_features(data, "my store's", ["resnet18@64", "resnet18@96"])
    sweep = search_heads("my store's", settings=RIDGE, name="jan")
    combinations = [
        replace(combination, cost_ms=99 if combination == sweep.winner else 1)
        for combination in sweep.combinations
    ]
    save_sweep(
        structs.replace(
            sweep, combinations=combinations, winner=combinations[sweep.combinations.index(sweep.winner)]
        ),
        Store("my store's"),
        SILENT,
    )
    text = compare_sweeps("my store's", "jan").page.read_text()
    commands = [
        shlex.split(html.unescape(code))[1:] for code in re.findall("<code>(cocktail .*?)</code>", text)
    ]
    assert {arguments[0] for arguments in commands} == {"export", "label", "audit"}
    (tmp_path / "elsewhere").mkdir()
    for arguments in commands:
        extra_options = {"export": ["--format", "runtime"], "label": ["--next", "1"]}.get(arguments[0], [])
        subprocess.run([COCKTAIL, *arguments, *extra_options], cwd=tmp_path / "elsewhere", check=True)
