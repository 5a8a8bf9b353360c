import functools
import gc
import os
import shutil
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from hypothesis import settings

from featurestore import CATALOGUE
from featurestore.backbones.recipe import make_recipe
from featurestore.backbones.weights import locate_weights
from featurestore.base.errors import WeightsUnavailableError
from featurestore.engines import precision_check, timing, worker
from featurestore.engines.engine import measure_latency_ms
from featurestore.extraction import embed
from tests.samples import NoticeRecorder, write_colour_dataset
from tests.tiny import FakeEngine

EXECUTABLES_BY_BROWSER = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Group the tests that share a fitted model in one xdist worker, so that it is fitted once."""
    for item in items:
        group = "exported" if "exported" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    gc.freeze()  # Each export collects garbage several times, and would scan all of TensorFlow's modules.


@pytest.fixture(scope="session", autouse=True)
def isolated_user_directories(tmp_path_factory):
    """Point COCKTAIL_CACHE and COCKTAIL_DATA at temporary directories."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COCKTAIL_CACHE", str(tmp_path_factory.mktemp("converted")))
        patch.setenv("COCKTAIL_DATA", str(tmp_path_factory.mktemp("registered")))
        yield


@pytest.fixture(scope="session", autouse=True)
def baseline_processor():
    """Fix the inputs through which the processor affects a choice of precision or of backbone.

    Every test sees a processor with no 16-bit units, no VNNI, an int8 speedup of 3, and a latency
    proportional to the input area. test_processor.py covers the real one.
    """

    def estimate_cost(runner, size):
        measure_latency_ms(runner, size)  # The tests of interruptions count its calls of `runner`.
        return size**2 / 1000

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timing, "detect_half_precision", lambda: None)
        patch.setattr(timing, "measure_speedup", lambda precision: 3.0)
        patch.setattr(precision_check, "detect_max_int8_weight", lambda: 63)
        patch.setattr(worker, "measure_latency_ms", estimate_cost)
        yield


@pytest.fixture(scope="session")
def shared():
    """The directory that holds data/, reference/ and awkward/; see docs/contributing.md."""
    if "COCKTAIL_TEST_DATA" not in os.environ:
        pytest.skip("COCKTAIL_TEST_DATA is not set")
    return Path(os.environ["COCKTAIL_TEST_DATA"])


@pytest.fixture(scope="session")
def hub_reachable():
    try:
        locate_weights(make_recipe(CATALOGUE["resnet18"]))
    except WeightsUnavailableError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def launch_browser():
    """A cached browser launcher. DNS is disabled, so that pages load only files and 127.0.0.1."""
    from playwright.sync_api import sync_playwright

    @functools.cache
    def launch_browser(name):
        executable = next(filter(None, map(shutil.which, EXECUTABLES_BY_BROWSER[name])), None)
        if not executable:
            fail_or_skip = pytest.fail if os.environ.get("CI") else pytest.skip
            fail_or_skip(f"{name} is not installed")
        if name == "firefox":
            preferences = {"network.dns.disabled": True}
            return playwright.firefox.launch(
                channel="moz-firefox", executable_path=executable, firefox_user_prefs=preferences
            )
        resolver_flag = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        return playwright.chromium.launch(
            executable_path=executable, args=[resolver_flag], chromium_sandbox=os.getuid() != 0
        )

    with sync_playwright() as playwright:
        yield launch_browser


@pytest.fixture
def browser(launch_browser, request):
    """Chromium, unless the test is marked `parametrise_browsers`."""
    return launch_browser(getattr(request, "param", "chromium"))


@pytest.fixture
def page(browser):
    """A browser tab. The test fails on an external request, a CSP violation, a script error or a dialog."""
    tab = browser.new_page()
    errors = []
    local_url_prefixes = "file:", "data:", "blob:", "http://127.0.0.1:"

    def record_external_request(request):
        if not request.url.startswith(local_url_prefixes):
            errors.append(request.url)

    def record_csp_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def record_and_dismiss_dialog(dialog):
        errors.append(dialog.message)
        dialog.dismiss()

    tab.on("request", record_external_request)
    tab.on("console", record_csp_violation)
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("dialog", record_and_dismiss_dialog)
    yield tab
    tab.close()
    assert not errors


@pytest.fixture
def keras_host_unreachable(monkeypatch, tmp_path):
    def raise_url_error(*args, **kwargs):
        raise urllib.error.URLError("no route to host")

    monkeypatch.setenv("KERAS_HOME", str(tmp_path / "keras"))
    monkeypatch.setattr(urllib.request, "urlopen", raise_url_error)


@pytest.fixture
def engine(monkeypatch):
    engine = FakeEngine()
    monkeypatch.setattr(embed, "choose_engine", lambda name, progress: engine)
    return engine


@pytest.fixture
def notices():
    return NoticeRecorder()


@pytest.fixture
def data(tmp_path):
    return write_colour_dataset(tmp_path / "data")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"
