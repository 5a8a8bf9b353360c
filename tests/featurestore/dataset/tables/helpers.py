"""Writing small tables for the images p0.png, p1.png and so on, and reading their labels back."""

import csv
import io

from featurestore.base.labels import decode_tags
from tests.featurestore.dataset.tables.conftest import IMAGE_COUNT


def format_rows(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def format_table(header, rows, delimiter=","):
    """Return a table in which `rows` repeat over all images. A string stands for a row of one cell."""
    rows = [[row] if isinstance(row, str) else row for row in rows]
    body = [[f"p{index}.png", *rows[index % len(rows)]] for index in range(IMAGE_COUNT)]
    return format_rows([["file", *header.split(",")], *body] if header else body, delimiter)


def get_labels(listing, count=IMAGE_COUNT):
    """Return the label of each of the first `count` images: a name, a float, a list of tags or None."""
    parse = {"class": str, "number": float, "tags": lambda label: decode_tags(label)[0]}[listing.task]
    labels = {image.path: parse(image.label) for image in listing.images}
    return [labels.get(f"p{index}.png") for index in range(count)]
