"""The `--dry-run` of the commands that read a dataset."""

from dataclasses import asdict
from pathlib import Path

from cocktail_terminal.option_groups.dataset import DatasetOptions
from cocktail_terminal.option_groups.extraction import EmbeddingOptions


def print_preview(
    data_directory: Path,
    dataset: DatasetOptions,
    embedding: EmbeddingOptions,
    *,
    store: Path | None,
    min_class_count: int,
    as_json: bool,
) -> None:
    """Print how the dataset is interpreted, with any saved options and annotations of `store`."""
    from cocktail_terminal.console import open_terminal, to_literal_text
    from featurestore import preview_data

    with open_terminal(as_json) as terminal:
        preview = preview_data(
            dataset.build_source(data_directory, embedding.prompts_file),
            store,
            forget=embedding.reset_saved_options,
            least_classes=min_class_count,
            progress=terminal,
        )
        terminal.print_result(asdict(preview), *map(to_literal_text, preview.format_lines()))
