"""End-to-end tests of the `label` command in a real browser."""

import http.client
import json
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from featurestore.dataset.annotations import read_annotations
from tests.heads.labelling.sessions import get_colour, write_unlabelled_images
from tests.pages import assert_accessible_and_responsive, parametrise_browsers
from tests.samples import MARKUP, write_colour_dataset, write_file
from tests.test_cli import COCKTAIL, run_cocktail

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("hub_reachable")]
BACKBONE_ARGUMENTS = "--backbones", "resnet18@64"
SHORTCUT_BY_COLOUR = {"red": "1", "green": "2", "blue": "3"}
expect.set_options(timeout=60_000)


@contextmanager
def run_label_command(directory, *arguments):
    """Yield the URL and process of `cocktail label`, and kill it afterwards if it is still running."""
    command = [COCKTAIL, "label", "images", *arguments]
    # A shell starts background jobs with SIGINT ignored, and their children inherit that.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, cwd=directory, stderr=subprocess.PIPE, text=True, preexec_fn=restore_sigint
    ) as server:
        try:
            matches = (re.search(r"http://\S+", line) for line in server.stderr)
            yield next(match[0] for match in matches if match), server
        finally:
            server.kill()


def read_saved_annotations(directory):
    return {
        annotation.path: annotation.label or annotation.decision
        for annotation in read_annotations(directory / "features/answers.csv")
    }


def wait_for_view(page, title):
    expect(page.locator("h1")).to_contain_text(title)
    expect(page.locator("#stage")).to_have_attribute("aria-busy", "false")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def get_focused_path(page):
    return page.evaluate("document.activeElement.title")


def wait_for_focused_path(page):
    page.wait_for_selector('#stage[aria-busy="false"]', state="attached")
    return get_focused_path(page)


def test_keyboard_labelling_at_phone_width_is_saved_despite_sigkill(page, tmp_path):
    write_unlabelled_images(tmp_path / "images", 20)
    page.set_viewport_size({"width": 390, "height": 800})
    expected = {}
    with run_label_command(tmp_path, *BACKBONE_ARGUMENTS) as (url, _):
        page.goto(url)
        wait_for_view(page, "across the collection")
        page.keyboard.type("red, green, blue\n")
        expect(page.locator("#classes li")).to_have_count(3)
        wait_for_view(page, "across the collection")
        for _ in range(12):
            path = get_focused_path(page)
            expected[path] = get_colour(path)
            page.keyboard.press(SHORTCUT_BY_COLOUR[expected[path]])
        wait_for_view(page, "Most informative")

        page.keyboard.press("3")
        page.keyboard.press("z")
        expect(page.locator("#toast")).to_have_text("Undone")
        for key, action in (("n", "none"), ("s", "skip")):
            expected[get_focused_path(page)] = action
            page.keyboard.press(key)
        expected[get_focused_path(page)] = MARKUP
        page.keyboard.type(f"c{MARKUP}\n")
        expect(page.locator("#classes li").last).to_contain_text(MARKUP)

        page.keyboard.press("Space")
        expect(page.locator("#neighbours figure")).to_have_count(6)
        assert page.evaluate("viewer.scrollWidth <= viewer.clientWidth && viewer.offsetWidth <= 390")
        page.keyboard.press("Escape")
        for group in page.locator(".group").all():
            for tile in group.locator(".tile:not(.annotated)").all():
                expected[tile.get_attribute("title")] = group.locator("h2").inner_text()
        page.keyboard.press("Enter")
        page.keyboard.press("Shift+Enter")
        expect(page.locator("#labelled")).to_have_text("22")
        wait_for_view(page, "Most informative")
        page.keyboard.press("f")
        wait_for_view(page, "Images similar to")
    assert read_saved_annotations(tmp_path) == expected
    page.keyboard.press("1")
    expect(page.locator("#toast")).to_contain_text("Not saved. cocktail has stopped")
    expect(page.locator(".annotated")).to_have_count(0)
    result = run_cocktail("features", "images", *BACKBONE_ARGUMENTS, "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["images"] == 22
    assert "22 labelled, 1 excluded" in result.stderr


@parametrise_browsers
def test_page_passes_the_shared_browser_checks(page, tmp_path):
    write_unlabelled_images(tmp_path / "images", 20)
    page.set_viewport_size({"width": 390, "height": 800})
    with run_label_command(tmp_path, *BACKBONE_ARGUMENTS, "--classes", "red,green,blue") as (url, _):
        page.goto(url)
        wait_for_view(page, "across the collection")
        assert_accessible_and_responsive(page)


def test_keyboard_review_at_phone_width_is_saved_despite_sigkill(page, tmp_path):
    data = write_colour_dataset(tmp_path / "images", 30)
    for index in range(3):
        (data / f"red/{index}.png").rename(data / f"blue/{MARKUP}{index}.png")
    shutil.copy(data / "green/0.png", data / "green/duplicate.png")
    page.set_viewport_size({"width": 390, "height": 800})
    expected = {"green/0.png": "keep", "green/duplicate.png": "exclude"}
    with run_label_command(tmp_path, *BACKBONE_ARGUMENTS) as (url, _):
        page.goto(url)
        wait_for_view(page, "findings to review")
        expect(page.locator("#tools")).to_contain_text("Label issues: 3")
        for key, action in (("Enter", "red"), ("x", "exclude"), ("k", "keep")):
            expected[get_focused_path(page)] = action
            page.keyboard.press(key)
        while path := wait_for_focused_path(page):
            if path == "green/0.png":
                page.keyboard.press("Enter")
                continue
            # Noisy images of one colour are near-duplicates.
            for tile in page.locator(".finding:focus-within .tile").all():
                expected.setdefault(tile.get_attribute("title"), "keep")
            page.keyboard.press("k")
        wait_for_view(page, "Nothing is left")
    assert read_saved_annotations(tmp_path) == expected
    with run_label_command(tmp_path) as (url, server):  # This uses the store's backbone.
        page.goto(url)
        wait_for_view(page, "Nothing is left")
        server.send_signal(signal.SIGINT)
        assert server.wait(20) == 0
        assert server.stderr.read() == ""


def test_touch_input_skips_an_image_accepts_a_group_and_merges_classes(browser, tmp_path):
    write_colour_dataset(tmp_path / "images", 4, first_seed=500)
    write_unlabelled_images(tmp_path / "images/unlabelled", 10)
    with (
        run_label_command(tmp_path, *BACKBONE_ARGUMENTS) as (url, _),
        browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True) as phone_context,
    ):
        page = phone_context.new_page()
        page.goto(url)
        wait_for_view(page, "Most informative")
        tiles = page.locator(".group").first.locator(".tile").all()
        skipped_path, *accepted_paths = (tile.get_attribute("title") for tile in tiles)
        page.locator(".tile").first.tap()
        page.get_by_role("button", name="Skip").tap()
        page.locator("#viewer .close").tap()
        page.get_by_role("button", name="Accept", exact=True).first.tap()
        page.locator("#classes button").first.tap()
        page.locator("#new-name").fill("red")
        page.get_by_role("button", name="Merge into red").tap()
        expect(page.locator("#classes li")).to_have_count(2)
    merged_labels = {f"blue/{index}.png": "red" for index in range(4)}
    expected = {skipped_path: "skip"} | dict.fromkeys(accepted_paths, "red") | merged_labels
    assert read_saved_annotations(tmp_path) == expected


def test_tags_are_labelled_one_at_a_time_by_keyboard(page, tmp_path):
    write_unlabelled_images(tmp_path / "images", 10)
    page.set_viewport_size({"width": 390, "height": 800})
    expected = {}
    arguments = [*BACKBONE_ARGUMENTS, "--task", "tags", "--classes", "red,blue"]
    with run_label_command(tmp_path, *arguments) as (url, _):
        page.goto(url)
        for tag in ("red", "blue"):
            expect(page.locator("#classes li").first).to_contain_text(tag)
            wait_for_view(page, "across the collection")
            for _ in range(12):
                path = get_focused_path(page)
                is_present = get_colour(path) == tag
                expected.setdefault(path, {})[tag] = is_present
                page.keyboard.press("1" if is_present else "2")
            wait_for_view(page, "Most informative")
            page.keyboard.press("t")
    assert {path: json.loads(label) for path, label in read_saved_annotations(tmp_path).items()} == expected
    result = run_cocktail("features", "images", *BACKBONE_ARGUMENTS, "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["task"] == "tags"


def test_only_same_origin_requests_read_images_or_write_annotations(tmp_path):
    write_unlabelled_images(tmp_path / "images", 2)
    write_file(tmp_path / "images/notes.txt", b"private")
    with run_label_command(tmp_path, *BACKBONE_ARGUMENTS, "--classes", "a,b") as (url, _):
        url_parts = urlsplit(url)

        def request_status(path, body=None, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", url_parts.port)
            http_headers = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("POST" if body else "GET", path, body and json.dumps(body), http_headers)
            with connection.getresponse() as response:
                connection.close()
                return response.status

        image_url = f"{url_parts.path}images/0/small"
        annotation_url = f"{url_parts.path}api/save-annotations"
        body = {"selection_method": "chosen", "changes": [{"image_index": 0, "action": "skip"}]}
        assert url_parts.hostname == "127.0.0.1"
        assert request_status(image_url) == 200
        assert request_status("/images/0/small") == 404
        assert request_status("/") == 404
        for path in ("images/6/small", "images/notes.txt/small", "../api.py", "%2e%2e/api.py", "api/lock"):
            assert request_status(url_parts.path + path) in (404, 405)
        for cross_site_headers, expected_status in (
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Sec_Fetch_Site": "same-site"}, 403),
            ({"Host": "example.test"}, 400),
        ):
            assert request_status(image_url, **cross_site_headers) == expected_status
            assert request_status(annotation_url, body, **cross_site_headers) == expected_status
        assert read_saved_annotations(tmp_path) == {}
        assert request_status(annotation_url, body) == 200


def test_next_prints_one_json_document(tmp_path):
    write_unlabelled_images(tmp_path / "images", 10)
    write_file(tmp_path / "labels.csv", b"file,label\n0r.png,red\n0b.png,blue\n1r.png,red\n1b.png,blue\n")
    arguments = "label", "images", *BACKBONE_ARGUMENTS, "--labels", "labels.csv", "--json"
    documents = json.loads(run_cocktail(*arguments, "--next", 5, cwd=tmp_path).stdout)
    assert [list(document) for document in documents] == [["path", "label", "probability"]] * 5
    assert "--next" in run_cocktail(*arguments, cwd=tmp_path, status=2).stderr
