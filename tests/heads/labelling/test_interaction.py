"""The page in a browser, served in this process with a stub backbone."""

import shutil
import socket
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from featurestore import Source
from heads.labelling.jobs import _serve_in_background
from tests.heads.labelling.sessions import (
    annotate_batch,
    open_embedded_session,
    run_audit,
    write_unlabelled_images,
)
from tests.heads.labelling.test_page import read_saved_annotations, wait_for_view
from tests.pages import assert_accessible_and_responsive
from tests.samples import COLOURS

pytestmark = pytest.mark.usefixtures("engine")


@pytest.fixture
def data_directory(tmp_path):
    return write_unlabelled_images(tmp_path / "images", 20)


@pytest.fixture
def open_page(page, tmp_path):
    """Return a function that serves a dataset, opens it at 390 pixels, and returns the session."""
    with ExitStack() as stack:

        def open_dataset(data, classes=tuple(COLOURS), prepare=lambda session: None):
            session = stack.enter_context(open_embedded_session(data, tmp_path / "features", classes))
            prepare(session)
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            page.set_viewport_size({"width": 390, "height": 800})
            page.goto(stack.enter_context(_serve_in_background(session.api, listener)))
            return session

        yield open_dataset


def label_first_batch(session):
    annotate_batch(session.api)


def click_button(page, name):
    page.get_by_role("button", name=name).first.click()


@pytest.mark.slow
def test_excluded_images_are_counted_listed_and_restored_after_a_reload(
    page, open_page, data_directory, tmp_path
):
    open_page(data_directory)
    wait_for_view(page, "across the collection")
    for key in "1nxs":
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_have_text("Saved: Skipped")
    page.reload()
    expected = ["None of these1", "Excluded1", "Skipped1", "No label yet56"]
    expect(page.locator("#statuses li")).to_have_text(expected)
    expect(page.locator("#labelled")).to_have_text("1")
    click_button(page, "Excluded")
    wait_for_view(page, "Excluded")
    assert_accessible_and_responsive(page)
    page.locator(".tile").click()
    click_button(page, "Restore")
    expect(page.locator("#statuses li").last).to_have_text("No label yet57")
    assert sorted(read_saved_annotations(tmp_path).values()) == ["keep", "none", "red", "skip"]


@pytest.mark.slow
def test_key_n_marks_the_current_tag_as_absent(page, open_page, data_directory, tmp_path):
    open_page(Source(data_directory, task="tags"), ["sea", "sky"])
    wait_for_view(page, "across the collection")
    page.keyboard.press("n")
    expect(page.locator("#toast")).to_have_text("Saved: no sea")
    assert list(read_saved_annotations(tmp_path).values()) == ['{"sea": false}']


@pytest.mark.slow
def test_a_conflict_stays_until_it_is_resolved_and_one_image_remains(page, open_page, data, tmp_path):
    shutil.copy(data / "red/0.png", data / "blue/copy.png")

    open_page(data, prepare=run_audit)
    click_button(page, "Conflicts")
    expect(page.locator("#note")).to_contain_text("two labels")
    wait_for_view(page, "to review")
    finding = page.locator(".finding", has=page.get_by_title("blue/copy.png"))
    captions = finding.locator(".tile span")
    finding.get_by_title("blue/copy.png").click()
    page.locator("#class-buttons").get_by_role("button", name="green").click()
    expect(page.locator("#toast")).to_contain_text("green")
    page.keyboard.press("Escape")
    expect(finding.get_by_role("button", name="Keep both")).to_be_enabled()
    expect(finding.locator(".accept")).to_have_count(0)
    expect(captions.filter(has_text="Labelled green")).to_have_count(1)
    # Keep this page of findings displayed after they are resolved.
    page.route("**/api/list-findings", lambda route: route.abort())
    for path, key, excluded_count in (
        ("red/0.png", "x", 1),
        ("blue/copy.png", "x", 1),
        ("blue/copy.png", "k", 0),
    ):
        wait_for_view(page, "to review")
        finding.get_by_title(path).focus()
        with page.expect_response("**/api/save-annotations"):
            page.keyboard.press(key)
        expect(captions.filter(has_text="Excluded")).to_have_count(excluded_count)
    assert read_saved_annotations(tmp_path) == {"red/0.png": "keep", "blue/copy.png": "green"}


@pytest.mark.slow
def test_double_tap_does_not_annotate_newly_displayed_images(page, open_page, data_directory, tmp_path):
    page.clock.install(time=0)
    open_page(data_directory, prepare=label_first_batch)
    wait_for_view(page, "Most informative")
    page.clock.pause_at(3600)
    first_path = page.locator(".tile").first.get_attribute("title")
    click_button(page, "Accept all the rest")
    expect(page.get_by_title(first_path, exact=True)).to_have_count(0)
    page.evaluate("Promise.all([...stage.querySelectorAll('img')].map((image) => image.decode()))")
    page.clock.run_for(450)
    page.get_by_role("button", name="Accept all the rest").click(force=True)
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".annotated")).to_have_count(0)
    page.clock.resume()
    wait_for_view(page, "Most informative")
    assert len(read_saved_annotations(tmp_path)) == 24

    page.locator(".tile").first.dblclick()
    expect(page.locator("#class-buttons button").first).to_be_enabled()
    page.clock.pause_at(7200)
    page.locator("#class-buttons button").first.dblclick()
    page.locator("#class-buttons button").first.click(force=True)
    expect(page.locator("#labelled")).to_have_text("25")
    expect(page.locator(".annotated")).to_have_count(1)


@pytest.mark.slow
def test_a_failed_save_is_reported_until_it_is_repeated(page, open_page, data_directory, tmp_path):
    open_page(data_directory, prepare=label_first_batch)
    wait_for_view(page, "Most informative")
    page.route("**/api/*", lambda route: route.abort())
    click_button(page, "Accept all the rest")
    expect(page.get_by_role("alert")).to_contain_text("12 images")
    wait_for_view(page, "Most informative")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    assert_accessible_and_responsive(page)
    page.unroute("**/api/*")
    click_button(page, "Accept all the rest")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert len(read_saved_annotations(tmp_path)) == 24


@pytest.mark.slow
def test_back_closes_the_viewer_and_then_returns_to_the_previous_view(page, open_page, data_directory):
    open_page(data_directory)
    wait_for_view(page, "across the collection")
    page.keyboard.press("f")
    wait_for_view(page, "Images similar to")
    page.locator(".tile").first.click()
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    wait_for_view(page, "Images similar to")
    page.locator(".tile").first.click()
    page.keyboard.press("Escape")
    page.go_back()
    wait_for_view(page, "across the collection")
    page.go_forward()
    wait_for_view(page, "Images similar to")


def test_ctrl_z_undoes_and_ctrl_shift_z_does_not(page, open_page, data_directory, tmp_path):
    open_page(data_directory)
    wait_for_view(page, "across the collection")
    for key in ("1", "2", "Control+Shift+Z", "Control+z"):
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_have_text("Undone")
    page.keyboard.press("3")
    expect(page.locator("#toast")).to_have_text("Saved: blue")
    assert list(read_saved_annotations(tmp_path).values()) == ["red", "blue"]


@pytest.mark.slow
def test_long_class_names_are_not_clipped(page, open_page, data_directory):
    def assign_long_names(session):
        label_first_batch(session)
        for name in COLOURS:
            session.api.rename_class(name, f"Recyclable household packaging made of {name} plastic")

    open_page(data_directory, prepare=assign_long_names)
    wait_for_view(page, "Most informative")
    page.keyboard.press("1")
    expect(page.locator(".annotated span")).to_contain_text("plastic")
    is_clipped = "(node) => node.scrollWidth > node.clientWidth || node.scrollHeight > node.clientHeight"
    assert not page.locator(".group h2, .tile span").evaluate_all(f"(nodes) => nodes.some({is_clipped})")
    assert_accessible_and_responsive(page)
