"""Library messages name Python arguments, and the CLI formats them as flags."""

import ast
import pickle
import re
from pathlib import Path

import typer

import cli
from cocktail_terminal.message_formatting import format_for_cli, get_option_name
from featurestore import CocktailError
from featurestore.base.messages import Argument, Call

ROOT = Path(__file__).parents[1]
FLAG_PATTERN = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")
# Reports and the labelling page suggest shell commands, and old manifests stored flags.
PATHS_THAT_MAY_MENTION_FLAGS = (
    "heads/report/",
    "heads/labelling/",
    "featurestore/store/manifest_migration.py",
)
# These have the flags of pip, nvidia-smi, XLA and Hugging Face's command.
PATHS_WITH_EXTERNAL_FLAGS = (
    "featurestore/backbones/downloads.py",
    "featurestore/base/compilation_cache.py",
    "featurestore/base/gpu.py",
    "featurestore/base/gpu_support.py",
)
LIBRARY_SOURCES = {
    file: file.read_text() for name in ("featurestore", "heads") for file in ROOT.glob(f"{name}/**/*.py")
}


def test_an_error_is_formatted_for_python_and_for_the_cli_without_changing_literal_text():
    arguments = (
        Argument("data", "my dogs"),
        Argument("backbones", ["a", "b"]),
        Argument("weights", {"a": "a.h5"}),
    )
    error = CocktailError("`views` {0} is an image. Run ", Call("extract_features", arguments))
    error = pickle.loads(pickle.dumps(error))  # As from a cluster's worker.
    assert str(error).endswith(
        "`extract_features(data='my dogs', backbones=['a', 'b'], weights={'a': 'a.h5'})`."
    )
    assert format_for_cli(error.message) == (
        "`views` {0} is an image. Run `cocktail features 'my dogs' --backbones a,b --weights a=a.h5`."
    )


def list_cli_flags():
    """Return the flags of all commands."""
    commands = typer.main.get_command(cli.app).commands.values()
    parameters = [parameter for command in commands for parameter in command.params]
    return {flag for parameter in parameters for flag in (*parameter.opts, *parameter.secondary_opts)}


def list_flags_in_strings(source):
    """Return the flags that the string literals of the Python `source` mention, except in docstrings."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    literals = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return {flag for text in literals if isinstance(text, str) for flag in FLAG_PATTERN.findall(text)}


def test_every_argument_that_the_library_names_has_an_option():
    names = {name for text in LIBRARY_SOURCES.values() for name in re.findall(r'Argument\("([\w.]+)"', text)}
    assert {"test_share", "min_accuracy", "labels"} <= names
    assert set(map(get_option_name, names - {"data"})) - list_cli_flags() == set()


def test_only_reports_and_pages_mention_flags_and_every_mentioned_flag_exists():
    flags_by_file = {
        file.relative_to(ROOT).as_posix(): flags
        for file, source in LIBRARY_SOURCES.items()
        if not file.as_posix().endswith(PATHS_WITH_EXTERNAL_FLAGS)
        and (flags := list_flags_in_strings(source))
    }
    assert {"--exhaustive", "--metric"} <= flags_by_file["heads/report/sentences.py"]
    assert [file for file in flags_by_file if not file.startswith(PATHS_THAT_MAY_MENTION_FLAGS)] == []
    assert set().union(*flags_by_file.values()) - list_cli_flags() == set()
