"""The page of the real server."""

import csv
import io
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from heads.fused import Classifier
from tests.heads.fused.test_serve import GREEN_IMAGE, run_server
from tests.pages import assert_accessible_and_responsive, parametrise_browsers
from tests.samples import COLOURS, MARKUP, encode_image, generate_png, write_file
from tests.test_cli import COCKTAIL

TESTS_DIRECTORY = Path(__file__).parents[2]
CARD_SELECTOR = "#predictions > li"


@pytest.fixture(scope="module")
def url(exported):
    with run_server(exported.folder) as (port, _):
        yield f"http://127.0.0.1:{port}/"


@pytest.fixture
def input_directory(tmp_path):
    for index in range(17):
        write_file(tmp_path / f"=in/deep/{index}.png", generate_png(500 + index, COLOURS["red"], (30, 40)))
    write_file(tmp_path / f"=in/{MARKUP}.tiff", encode_image(Image.open(io.BytesIO(GREEN_IMAGE)), "TIFF"))
    write_file(tmp_path / "=in/phone.heic", (TESTS_DIRECTORY / "images/display-p3.heic").read_bytes())
    write_file(tmp_path / "=in/yellow.png", generate_png(0, (230, 230, 20)))
    for name, content in (
        ("empty.jpg", b""),
        ("junk.jpg", b"junk"),
        ("notes.txt", b"a"),
        (".DS_Store", b"a"),
    ):
        write_file(tmp_path / "=in" / name, content)
    return tmp_path / "=in"


def wait_for_predictions(page, image_count):
    expect(page.locator(CARD_SELECTOR)).to_have_count(image_count)
    expect(page.locator("#csv")).to_be_enabled(timeout=30_000)


def find_card(page, name):
    return page.locator(CARD_SELECTOR, has=page.locator(".path", has_text=name))


def download_csv(page):
    with page.expect_download() as download:
        page.click("#csv")
    return download.value.path().read_text("utf-8-sig")


def parse_prediction_rows(csv_text):
    """Return the rows sorted by path, with a boolean `error` and a float `probability`."""
    rows = sorted(csv.DictReader(csv_text.splitlines()), key=lambda row: row["path"])
    return [
        row | {"error": bool(row["error"]), "probability": float(row["probability"] or 0)} for row in rows
    ]


@pytest.mark.slow
@parametrise_browsers
def test_each_card_shows_the_prediction_and_preview_of_its_image(url, input_directory, page):
    page.goto(url)
    expect(page.locator("h1")).to_have_text("Classify images with model")
    expect(page.locator("#classes li")).to_have_text([MARKUP, "blue", "red"])
    page.set_input_files("#file", sorted(input_directory.glob("deep/*")))
    wait_for_predictions(page, 17)
    page.set_input_files("#file", sorted(input_directory.glob("[!.n]*.*")))
    wait_for_predictions(page, 22)
    expect(find_card(page, ".tiff").locator("h2")).to_contain_text(MARKUP)
    expect(find_card(page, "empty.jpg").locator(".note")).to_contain_text("empty")
    expect(find_card(page, "junk.jpg")).to_contain_text("not an image")
    expect(find_card(page, "yellow").locator("h2")).to_have_text("Out of distribution")
    assert "red" not in find_card(page, "yellow").inner_text()
    expect(page.get_by_text("Drop or paste images here")).to_be_visible()
    for name in (".tiff", ".heic"):
        preview = find_card(page, name).locator("img")
        assert preview.evaluate("(image) => image.decode().then(() => image.naturalWidth)")

    image = find_card(page, "16.png").locator("img")
    preview_url = image.get_attribute("src")
    page.check("#explain")
    expect(image).not_to_have_attribute("src", preview_url, timeout=30_000)
    assert_accessible_and_responsive(page)
    page.uncheck("#explain")
    expect(image).to_have_attribute("src", preview_url)
    page.set_viewport_size({"width": 1900, "height": 900})
    assert page.locator("#predictions").bounding_box()["width"] > 1800
    page.click("#clear")
    expect(page.locator(CARD_SELECTOR)).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize("input_method", ["dropped", "selected"])
def test_csv_for_a_directory_matches_the_predict_command(input_method, url, exported, input_directory, page):
    page.goto(url)
    if input_method == "selected":
        page.set_input_files("#directory", input_directory)
    else:  # Only the browser itself can drop a real directory.
        session = page.context.new_cdp_session(page)
        data = {"items": [], "files": [str(input_directory)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 200, "data": data})
    wait_for_predictions(page, 22)
    expect(page.locator("#message")).to_contain_text("1 non-image file")
    actual_rows = parse_prediction_rows(download_csv(page))
    command = [COCKTAIL, "predict", exported.folder, input_directory.name, "--csv", "--top", "1"]
    expected_rows = parse_prediction_rows(
        subprocess.check_output(command, cwd=input_directory.parent, text=True)
    )
    for actual, expected in zip(actual_rows, expected_rows, strict=True):
        assert actual == expected | {"probability": pytest.approx(expected["probability"], abs=1e-3)}
        assert actual["path"].startswith("'=in/")


@pytest.mark.parametrize(
    ("probability", "has_abstained", "headline"),
    [(0.99, False, "red"), (0.7, False, "Probably red"), (0.18, False, "Perhaps red"), (0.7, True, "Unsure")],
)
def test_headline_states_the_confidence_of_the_prediction(
    probability, has_abstained, headline, url, page, tmp_path
):
    prediction = {"top": [{"name": "red", "probability": probability}], "unsure": has_abstained}
    abstention = {"promise": {"min_accuracy": 0.98, "threshold": 0.8}, "promised": ["Target accuracy", "98%"]}
    page.route("**/model", lambda route: route.fulfill(json=route.fetch().json() | abstention))
    page.route("**/predict-batch?*", lambda route: route.fulfill(json=[prediction]))
    page.goto(url)
    page.set_input_files("#file", write_file(tmp_path / "a.png", GREEN_IMAGE))
    expect(page.locator(f"{CARD_SELECTOR} h2")).to_have_text(headline)
    expect(page.locator("#abstention")).to_have_text("Target accuracy 98%")


@pytest.mark.slow
def test_server_error_is_distinguished_from_no_response(url, page, tmp_path):
    page.goto(url)
    for handle_route, expected_text in (
        (lambda route: route.fulfill(status=500, body="Internal Server Error"), "500"),
        (lambda route: route.abort(), "did not respond"),
    ):
        page.route("**/predict-batch?*", handle_route)
        page.set_input_files("#file", write_file(tmp_path / "a.png", GREEN_IMAGE))
        expect(page.locator(CARD_SELECTOR).first).to_contain_text(expected_text)


def record_batch_sizes(page, model_overrides, max_successful_size=100):
    """Mock the predictions, and return a list that receives the number of files in each request."""
    batch_sizes = []

    def handle_batch(route):
        batch_size = route.request.post_data_buffer.count(b'name="photo"')
        batch_sizes.append(batch_size)
        if batch_size > max_successful_size:
            route.fulfill(status=500, body="Internal Server Error")
        else:
            route.fulfill(json=[{"top": [{"name": "red", "probability": 1}]}] * batch_size)

    page.route("**/model", lambda route: route.fulfill(json=route.fetch().json() | model_overrides))
    page.route("**/predict-batch?*", handle_batch)
    return batch_sizes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("image_count", "max_bytes", "max_successful_size", "expected_sizes"),
    [
        pytest.param(3, 10**6, 100, [1, 1, 1], id="fewer than a batch"),
        pytest.param(15, 10**6, 100, [1, 4, 4, 6], id="remainder joins the last batch"),
        pytest.param(7, 35_000, 100, [1, 1, 1, 1, 3], id="byte limit"),
        pytest.param(5, 10**6, 1, [1, 1, 1, 1, 1, 4], id="failed batch is retried by image"),
    ],
)
def test_images_are_sent_in_batches(
    image_count, max_bytes, max_successful_size, expected_sizes, url, page, tmp_path
):
    batch_sizes = record_batch_sizes(page, {"batch_size": 4, "max_bytes": max_bytes}, max_successful_size)
    page.goto(url)
    files = [write_file(tmp_path / f"{index}.png", b"a" * 10_000) for index in range(image_count)]
    page.set_input_files("#file", files)
    wait_for_predictions(page, image_count)
    expect(page.locator("#count")).to_have_text(f"{image_count} images")
    assert sorted(batch_sizes) == expected_sizes


@pytest.mark.slow
def test_model_without_heat_maps_shows_a_message_and_still_predicts(page, tmp_path):
    with run_server(TESTS_DIRECTORY / "released/v3/model") as (port, _):
        page.goto(f"http://127.0.0.1:{port}/")
        page.check("#explain")
        page.set_input_files("#file", write_file(tmp_path / "a.png", GREEN_IMAGE))
        wait_for_predictions(page, 1)
        expect(page.locator("#message")).to_contain_text("Heat maps need")
        expect(page.locator(f"{CARD_SELECTOR} img")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("task", ["tags", "number"])
def test_multi_label_and_regression_results_match_the_predict_command(task, page):
    model = TESTS_DIRECTORY / f"released/v7/{task}/model"
    image_file = TESTS_DIRECTORY / "released/v7/data/7.png"
    classifier = Classifier(model)
    expected_headline = classifier.describe(*classifier.predict(image_file))
    with run_server(model) as (port, _):
        page.goto(f"http://127.0.0.1:{port}/")
        page.set_input_files("#file", image_file)
        wait_for_predictions(page, 1)
        expect(page.locator(f"{CARD_SELECTOR} h2")).to_have_text(expected_headline)
        actual_csv = download_csv(page)
    command = [COCKTAIL, "predict", model, image_file.name, "--csv"]
    expected_csv = subprocess.check_output(command, cwd=image_file.parent, text=True)
    assert list(csv.reader(actual_csv.splitlines())) == list(csv.reader(expected_csv.splitlines()))
