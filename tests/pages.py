"""Browser assertions for every HTML page: accessibility, responsive layout and printing."""

import io
import re
import unicodedata

import pytest
from axe_playwright_python.sync_playwright import Axe
from pypdf import PdfReader

parametrise_browsers = pytest.mark.parametrize(
    "browser", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)], indirect=True
)

# Lists up to 5 visible elements that extend past the viewport or whose content overflows horizontally.
FIND_OVERFLOW_SCRIPT = """() => [...document.querySelectorAll("body *:not(svg *)")].filter((element) => {
    const { left, right } = element.getBoundingClientRect();
    const overflows = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
    const truncates = getComputedStyle(element).textOverflow === "ellipsis" || element.matches("input");
    return element.checkVisibility() && (left < -1 || right > innerWidth + 1 || (overflows && !truncates));
}).map((element) => element.outerHTML.slice(0, 120)).slice(0, 5)"""


def expand_details(page):
    page.evaluate("document.querySelectorAll('details').forEach((element) => (element.open = true))")


def list_accessibility_violations(page):
    violations = Axe().run(page).response["violations"]
    return [(violation["id"], violation["nodes"][0]["html"][:120]) for violation in violations]


def assert_accessible_and_responsive(page):
    """Check a desktop viewport in dark mode and a mobile viewport in light mode."""
    page.set_viewport_size({"width": 1300, "height": 800})
    page.emulate_media(color_scheme="dark")
    assert list_accessibility_violations(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="light")
    assert list_accessibility_violations(page) == []
    expand_details(page)
    assert page.evaluate(FIND_OVERFLOW_SCRIPT) == []


def normalise_text(text):
    """Return `text` without whitespace or ligatures."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def assert_prints_every_row(page):
    """Assert that the page's PDF contains every table row, including those in collapsed sections."""
    pdf_pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    printed_text = normalise_text("".join(pdf_page.extract_text() for pdf_page in pdf_pages))
    script = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    for row in page.eval_on_selector_all("tbody tr", script):
        # A confusion matrix that is too wide for A4 prints the predicted class before each count.
        pattern = "(?:[^:]{0,60}:)?".join(re.escape(normalise_text(text)) for text in row if text)
        assert re.search(pattern, printed_text), row
