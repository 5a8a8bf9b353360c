"""The options that describe a dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cocktail_terminal.options import create_option

if TYPE_CHECKING:
    from featurestore import Source


@dataclass(frozen=True)
class DatasetOptions:
    """The options that control how images and labels are read."""

    label_tables: Annotated[
        list[Path] | None,
        create_option("--labels TABLE", "A table of images and labels: CSV, xlsx or JSON. May be repeated."),
    ] = None
    class_source: Annotated[
        str | None,
        create_option(
            "--classes-from N|name|none",
            "Take classes from directory level N, from file names, or from neither.",
        ),
    ] = None
    task: Annotated[
        str | None,
        create_option(
            "--task class|tags|number",
            "Single-label classification, multi-label classification or regression. "
            "Default: inferred from the table.",
        ),
    ] = None
    image_column: Annotated[
        str | None,
        create_option(
            "--photo-column NAME", "The --labels column of image paths or file names, by header or number."
        ),
    ] = None
    label_column: Annotated[
        str | None,
        create_option(
            "--label-column NAME", "The --labels column of classes, tags or numbers, by header or number."
        ),
    ] = None
    split_column: Annotated[
        str | None,
        create_option(
            "--split-column NAME", "The --labels column that says train, valid or test, by header or number."
        ),
    ] = None
    group_column: Annotated[
        str | None,
        create_option(
            "--group-column NAME",
            "The --labels column of groups that must stay in one split, such as patient IDs, "
            "by header or number.",
        ),
    ] = None
    encoding: Annotated[
        str | None,
        create_option(
            "--encoding NAME", "Encoding of text tables that are not UTF-8, such as gbk. Default: detected."
        ),
    ] = None
    exclusions_file: Annotated[
        Path | None, create_option("--exclude FILE", "A file of images to exclude, one path per line.")
    ] = None

    def build_source(self, data_directory: Path, prompts_file: Path | None = None) -> "Source":
        """Return the `Source` of the images in `data_directory`, with any class prompts in `prompts_file`."""
        from featurestore import Columns, Source

        columns = Columns(
            photo=self.image_column, label=self.label_column, split=self.split_column, group=self.group_column
        )
        return Source(
            data=data_directory,
            labels=self.label_tables or None,
            columns=columns,
            exclude=self.exclusions_file,
            describe=prompts_file,
            classes_from=self.class_source,
            task=self.task,
            encoding=self.encoding,
        )
