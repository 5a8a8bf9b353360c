import json
import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest

from featurestore import CocktailError, Source
from heads import Settings
from heads.fused import evaluate_model, fit
from tests.pages import assert_accessible_and_responsive, assert_prints_every_row, parametrise_browsers
from tests.samples import COLOURS, generate_png, write_colour_dataset, write_file
from tests.test_cli import COCKTAIL
from tests.tiny import make_tiny_resnet

RELEASED_V7 = Path(__file__).parents[2] / "released/v7"


@pytest.fixture(scope="module")
def root_directory(tmp_path_factory):
    """A directory with the models `old/` and `new/`, and the evaluation dataset `all/`.

    The old model has no class "green", and its class "red" is spelled "Red". `all/` contains the
    training images of both models, and unseen images.
    """
    directory = tmp_path_factory.mktemp("against")
    old_data = write_colour_dataset(directory / "old-data", 8)
    new_data = write_colour_dataset(directory / "new-data", 8, first_seed=100)
    shutil.rmtree(old_data / "green")
    for name in ("old", "new"):
        shutil.copytree(
            directory / f"{name}-data",
            write_colour_dataset(directory / "all", 10, first_seed=200),
            dirs_exist_ok=True,
            copy_function=lambda source, target, name=name: shutil.copy(source, f"{target}.{name}.png"),
        )
    (old_data / "red").rename(old_data / "Red")
    write_file(directory / "all/red/yellow.png", generate_png(0, (230, 230, 20)))
    write_file(directory / "all/red/bad.jpg", b"junk")
    write_file(directory / "all/pink/0.png", generate_png(999, COLOURS["red"]))
    for name, data in (("old", old_data), ("new", new_data)):
        options = {"settings": Settings(head="ridge"), "formats": ["runtime"], "test_share": 0}
        fit(
            data,
            directory / f"{name}-store",
            [make_tiny_resnet(directory, "tiny", 32)],
            directory / name,
            **options,
        )
    return directory


def test_only_images_unseen_by_both_models_are_compared(root_directory, notices):
    scoring = evaluate_model(
        root_directory / "new", root_directory / "all", against=root_directory / "old", progress=notices
    )
    comparison = scoring.comparison
    assert (scoring.seen, comparison.old.total, comparison.new.total) == (16 + 24, 32, 32)
    assert comparison.difference.measurable
    assert comparison.difference.mean == pytest.approx(comparison.new.value - comparison.old.value)
    green_changes = [change for change in comparison.changed if change.label == "green"]
    assert [(change.new, change.outcome) for change in green_changes] == [("green", "better")] * 10
    assert len(comparison.changed) <= 11
    assert (
        comparison.moved[-1].new.label,
        comparison.moved[-1].old.recall,
        comparison.moved[-1].new.recall,
    ) == ("green", 0, 1)
    assert f"{root_directory / 'old'} count as errors: green" in notices.text
    reverse_comparison = evaluate_model(
        root_directory / "old", root_directory / "all", against=root_directory / "new"
    ).comparison
    assert reverse_comparison.difference.mean == -comparison.difference.mean
    assert reverse_comparison.changed[0].outcome == "worse"
    with pytest.raises(CocktailError, match="models has seen all 24"):
        evaluate_model(root_directory / "old", root_directory / "new-data", against=root_directory / "new")


@pytest.mark.slow
@parametrise_browsers
def test_evaluation_page_shows_models_dataset_date_and_out_of_distribution_images(
    root_directory, page, tmp_path
):
    command = (
        COCKTAIL,
        "evaluate",
        root_directory / "new",
        root_directory / "all",
        "--against",
        root_directory / "old",
        "--json",
    )
    document = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert {"accuracy", "difference", "moved", "changed"} <= document["against"].keys()
    page.goto((tmp_path / "evaluation.html").as_uri())
    text = page.inner_text("body")
    for expected_text in (
        root_directory / "new",
        root_directory / "old",
        root_directory / "all",
        date.today(),
        "lacks: pink",
        "red/bad.jpg: not an image",
    ):
        assert str(expected_text) in text
    ood_selector = "h2:has-text('Out-of-distribution') ~ .photos figure:has(img)"
    assert page.locator(ood_selector, has_text="yellow.png").count() == 1
    assert_prints_every_row(page)
    assert_accessible_and_responsive(page)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["tags", "number"])
def test_self_comparison_has_no_difference_and_a_task_mismatch_is_rejected(
    task, root_directory, page, tmp_path
):
    rows = ["file,red,blue" if task == "tags" else "file,weight"]
    for index in range(12):
        write_file(
            tmp_path / f"data/{index}.png",
            generate_png(500 + index, (60 + 120 * (index % 2), 100, 180), (12, 12)),
        )
        rows.append(f"{index}.png,{index % 2},1" if task == "tags" else f"{index}.png,{0.6 + index / 10}")
    source = Source(tmp_path / "data", write_file(tmp_path / "t.csv", "\n".join(rows).encode()))
    model = RELEASED_V7 / task / "model"
    comparison = evaluate_model(model, source, against=model, page=tmp_path / "e.html").comparison
    assert (
        comparison.difference.mean,
        comparison.difference.measurable,
        comparison.changed,
        comparison.moved,
    ) == (0, False, [], [])
    page.goto((tmp_path / "e.html").as_uri())
    assert_accessible_and_responsive(page)
    with pytest.raises(CocktailError, match=f"task {task}"):
        evaluate_model(model, source, against=root_directory / "old")
