"""Write the generated sections of commands.md and python.md from the code. Run it with `make docs`."""

import inspect
from collections import defaultdict
from pathlib import Path
from typing import Any

import typer

import cli
import featurestore
import heads
from heads import fused

MARKER = "<!-- `make docs` generates the rest of this page. -->"
DOCS_DIRECTORY = Path(__file__).parent
# The page describes `progress` once. The others are for calls within cocktail.
OMITTED_PARAMETERS = {"progress", "dropped", "untried", "max_pixels"}
# Users create these. The other public classes are results.
CONSTRUCTED_CLASSES = {
    "Source",
    "Columns",
    "Embedder",
    "Settings",
    "HeadClassifier",
    "HeadRegressor",
    "Tuning",
    "Classifier",
}


def format_table(header: list[str], rows: list[list[str]]) -> str:
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def format_options() -> str:
    """Return a table of every option, with the commands that take it."""
    group: Any = typer.main.get_command(cli.app)
    commands_by_option = defaultdict(list)
    for name, command in group.commands.items():
        for parameter in command.params:
            if parameter.param_type_name == "option" and not parameter.hidden:
                flags = "/".join([*parameter.opts, *parameter.secondary_opts])
                usage = f"{flags} {parameter.metavar or ''}".strip()
                commands_by_option[usage, parameter.help or ""].append(name)
    rows = [[f"`{usage}`", ", ".join(names), text] for (usage, text), names in commands_by_option.items()]
    return "## Options\n\n" + format_table(["Option", "Commands", "Meaning"], sorted(rows))


def format_signature(name: str, value: Any) -> str:
    """Return `name` with its parameters' names, or alone if users do not call it."""
    if not callable(value) or (inspect.isclass(value) and name not in CONSTRUCTED_CLASSES):
        return name
    parameters = [
        item for item in inspect.signature(value).parameters.values() if item.name not in OMITTED_PARAMETERS
    ]
    bare_parameters = [item.replace(annotation=item.empty, default=item.empty) for item in parameters]
    return f"{name}{inspect.Signature(bare_parameters)}"


def format_public_names() -> str:
    """Return a table of each package's functions and classes, with the first line of their docstrings."""
    sections = []
    for package in (featurestore, heads, fused):
        rows = []
        for name in package.__all__:
            value = getattr(package, name)
            if callable(value):
                summary = (inspect.getdoc(value) or "").partition("\n")[0]
                rows.append([f"`{format_signature(name, value)}`", summary])
        sections.append(f"## `{package.__name__}`\n\n" + format_table(["Name", "Purpose"], rows))
    return "\n".join(sections)


def generate_pages() -> dict[Path, str]:
    """Return the expected text of each page: what precedes its marker, and the generated section."""
    pages = {}
    for name, section in {"commands.md": format_options(), "python.md": format_public_names()}.items():
        file = DOCS_DIRECTORY / name
        introduction = file.read_text(encoding="utf-8").partition(MARKER)[0]
        pages[file] = f"{introduction}{MARKER}\n\n{section}"
    return pages


if __name__ == "__main__":
    for page_file, page_text in generate_pages().items():
        page_file.write_text(page_text, encoding="utf-8")
