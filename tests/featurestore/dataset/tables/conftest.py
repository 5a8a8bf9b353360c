import pytest

from featurestore import Columns, Source
from featurestore.dataset.listing import list_images
from tests.samples import write_file, write_images

IMAGE_COUNT = 24


@pytest.fixture(scope="package")
def data_directory(tmp_path_factory):
    return write_images(tmp_path_factory.mktemp("data"), [f"p{index}.png" for index in range(IMAGE_COUNT)])


@pytest.fixture
def read_table(data_directory, tmp_path, notices):
    """Return a function that lists `data_directory` with a table of the given content."""

    def read_listing(content, name="labels.csv", known_labels=(), columns=None, **options):
        file = write_file(tmp_path / name, content.encode() if isinstance(content, str) else content)
        source = Source(data_directory, file, Columns(**columns or {}), **options)
        return list_images(source, notices, known_labels=known_labels)

    return read_listing
