"""The manual's generated sections are current, its links resolve, and its examples run."""

import os
import pickle
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import typer

import cli
from docs.generate_reference import generate_pages
from featurestore import CATALOGUE
from featurestore.base.runtimes import load_keras
from tests.samples import COLOURS, generate_png, write_colour_dataset, write_file
from tests.tiny import make_tiny_resnet

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
MANUAL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The backbones that the runnable examples name. A tiny ResNet replaces each.
EXAMPLE_BACKBONES = ("efficientnet-b0", "resnet18", "dinov2-small", "siglip2-base", "convnext-tiny-22k")
# Runs `cocktail` with the backbones in backbones.pickle.
COCKTAIL_SCRIPT = """
import pathlib, pickle, cli, featurestore
featurestore.CATALOGUE.update(pickle.loads(pathlib.Path("backbones.pickle").read_bytes()))
cli.app()
"""


def read_prose(page):
    """Return the text of `page` without its code blocks."""
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", read_prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def list_code_blocks(page, language=r"\w*"):
    """Return the fenced blocks of `page` whose language matches the pattern `language`."""
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [code for block_language, code in blocks if re.fullmatch(language, block_language)]


def list_commands(page, program):
    """Return the arguments of each call of `program` in a fenced block, without comments or redirection."""
    pattern = rf"(?m)^(?:\$ )?(?:\.venv/bin/)?{program} (.+)"
    lines = [line for code in list_code_blocks(page) for line in re.findall(pattern, code)]
    return [shlex.split(line.partition(" > ")[0], comments=True) for line in lines]


def parametrise_commands(program):
    """Parametrise a test by the `arguments` of every call of `program` in the manual."""
    cases = [
        pytest.param(arguments, id=f"{page.name}: {' '.join(arguments)}")
        for page in MANUAL_PAGES
        for arguments in list_commands(page, program)
    ]
    assert cases
    return pytest.mark.parametrize("arguments", cases)


def run_command(command, directory):
    """Run `command` in `directory`, assert that it succeeds, and return its standard output."""
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def run_cocktail(arguments, directory):
    return run_command([sys.executable, "-c", COCKTAIL_SCRIPT, *arguments], directory)


@contextmanager
def start_server(arguments, directory):
    """Run `cocktail serve` or `cocktail label` on a free port, and yield its URL."""
    with subprocess.Popen(
        [sys.executable, "-u", "-c", COCKTAIL_SCRIPT, *arguments, "--port", "0"],
        cwd=directory,
        env=os.environ | {"BROWSER": "true"},  # `true` is a browser that opens nothing.
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            output = ""
            while not (match := re.search(r"http://127\.0\.0\.1:\d+[\w/?=-]*", output)):
                line = process.stdout.readline()
                assert line, output
                output += line
            yield match[0]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def tiny_backbones(tmp_path_factory):
    directory = tmp_path_factory.mktemp("weights")
    return {name: make_tiny_resnet(directory, name, 32, seed) for seed, name in enumerate(EXAMPLE_BACKBONES)}


@pytest.fixture(scope="module")
def fitted_directory(tmp_path_factory, tiny_backbones):
    """A directory with the files that the examples name, in which the quick start's `fit` has run."""
    directory = tmp_path_factory.mktemp("manual")
    (directory / "backbones.pickle").write_bytes(pickle.dumps(tiny_backbones))
    for index, split in enumerate(["train", "valid", "test"]):
        write_colour_dataset(directory / "dogImages" / split, 8, 100 * index)
    write_colour_dataset(directory / "images", 10, 300)
    for index, name in enumerate(["my-dog.jpg", "shoe.jpg", "image.jpg", "new-images/1.jpg"]):
        write_file(directory / name, generate_png(400 + index, COLOURS["red"]))
    run_cocktail(list_commands(ROOT / "docs/quick-start.md", "cocktail")[0], directory)
    return directory


@pytest.fixture
def example_directory(fitted_directory, tmp_path, monkeypatch):
    """A copy of `fitted_directory`, which is the working directory."""
    directory = shutil.copytree(fitted_directory, tmp_path / "example")
    monkeypatch.chdir(directory)
    return directory


def test_generated_reference_pages_are_current():
    for file, expected_text in generate_pages().items():
        assert file.read_text(encoding="utf-8") == expected_text, "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken_links = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", read_prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            broken_links.append(link)
    assert broken_links == []


def test_pages_that_the_source_names_exist():
    packages = ("featurestore", "heads", "cocktail_terminal", "benchmarks", "examples")
    texts = [file.read_text(encoding="utf-8") for name in packages for file in ROOT.glob(f"{name}/**/*.py")]
    names = {name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text)}
    assert names
    assert [name for name in names if not (ROOT / name).exists()] == []


@parametrise_commands("cocktail")
def test_cocktail_commands_parse(arguments):
    name, *options = arguments
    typer.main.get_command(cli.app).commands[name].make_context(name, options)


@parametrise_commands("make")
def test_make_commands_use_existing_targets_and_variables(arguments):
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    targets = re.findall(r"(?m)^([a-z-]+):", makefile)
    variables = re.findall(r"(?:\$\(|\$\(call option,)([A-Z]+)", makefile)
    for argument in arguments:
        name, is_assignment, _ = argument.partition("=")
        assert name in (variables if is_assignment else targets)


@pytest.mark.slow
def test_quick_start_commands_run(example_directory, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    page = ROOT / "docs/quick-start.md"
    _, *commands = list_commands(page, "cocktail")  # The fixture has run the first.
    (curl_arguments,) = list_commands(page, "curl")
    outputs = {}
    for arguments in commands:
        name = arguments[0]
        if name == "label":
            with start_server(arguments, example_directory) as url:
                outputs[name] = run_command(["curl", "--fail", url], example_directory)
        elif name == "serve":
            with start_server(arguments, example_directory) as url:
                curl = [word.replace("http://127.0.0.1:8000", url.rstrip("/")) for word in curl_arguments]
                outputs[name] = run_command(["curl", *curl], example_directory)
        else:
            outputs[name] = run_cocktail(arguments, example_directory)
    assert (example_directory / "features/sweeps/latest.html").exists()
    assert "<html" in outputs["label"]
    assert re.search(r"my-dog\.jpg .*red", outputs["predict"])
    assert re.search(r'"label": ?"red"', outputs["serve"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page.name}-{index}")
        for page in MANUAL_PAGES
        for index, code in enumerate(list_code_blocks(page, "python"))
    ],
)
def test_python_blocks_run(code, example_directory, tiny_backbones, monkeypatch):
    for name, backbone in tiny_backbones.items():
        monkeypatch.setitem(CATALOGUE, name, backbone)
    keras = load_keras()
    paths = sorted(example_directory.glob("images/*/*.png"))
    # The names that the blocks leave to the reader.
    namespace = {
        "model": keras.Sequential([keras.Input((32, 32, 3)), keras.layers.Conv2D(4, 3)]),
        "paths": paths,
        "labels": [path.parent.name for path in paths],
    }
    try:
        exec(code, namespace)
    finally:
        CATALOGUE.pop("mine", None)  # The example of a custom backbone registers it.


@pytest.mark.slow
def test_digits_example_writes_the_demo_images(tmp_path):
    """The other scripts in examples/ need real weights, and `test_example_scripts_run` runs them."""
    run_command([sys.executable, ROOT / "examples/digits.py", "demo"], tmp_path)
    assert len(list(tmp_path.glob("demo/digits/*/*.png"))) == 1787
    assert sorted(file.stem for file in tmp_path.glob("demo/new/*.png")) == list("0123456789")
