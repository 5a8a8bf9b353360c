"""Helpers that open labelling sessions, annotate their images and read the results."""

from collections.abc import Iterator
from contextlib import contextmanager

from featurestore import read_features
from featurestore.base.progress import SILENT
from featurestore.extraction.options import ExtractionOptions
from featurestore.store.directory import Store
from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.api import LabellingApi
from heads.labelling.session import LabellingSession, open_labelling_session
from tests.samples import (
    COLOURS,
    generate_png,
    write_file,
)
from tests.tiny import A

OPTIONS = ExtractionOptions(weights=None, engine="auto", precision="f32")


def write_unlabelled_images(directory, count_per_colour):
    for colour_index, (name, colour) in enumerate(COLOURS.items()):
        for index in range(count_per_colour):
            write_file(directory / f"{index}{name[0]}.png", generate_png(1000 * colour_index + index, colour))
    return directory


def get_colour(path):
    return next(name for name in COLOURS if path.endswith(f"{name[0]}.png"))


def open_session(data, store, backbone=A, classes=tuple(COLOURS), progress=SILENT):
    return open_labelling_session(
        data, Store(store), [backbone], classes=classes, options=OPTIONS, progress=progress
    )


@contextmanager
def open_embedded_session(data, store, classes=tuple(COLOURS), backbone=A) -> Iterator[LabellingSession]:
    with open_session(data, store, backbone, classes) as session:
        session.embed_images()
        yield session


def annotate_batch(api: LabellingApi, prefer_random=False):
    """Label each image of the next batch with its colour, and return the batch."""
    batch = api.select_batch(prefer_random)
    changes = [AnnotationChange(image["id"], "label", get_colour(image["path"])) for image in batch["images"]]
    api.save_annotations(changes, "random" if batch["kind"] == "random" else "chosen")
    return batch


def assign_labels(api: LabellingApi, labels_by_index):
    changes = [AnnotationChange(index, "label", label) for index, label in labels_by_index.items()]
    return api.save_annotations(changes, "chosen")


def list_colours(images):
    return [get_colour(image["path"]) for image in images]


def get_class_counts(response):
    return {entry["name"]: entry["count"] for entry in response["state"]["classes"]}


def read_cached_labels(store):
    return {image.path: image.label for image in read_features(store).photos}


def run_audit(session: LabellingSession):
    """Audit the current labels, and return the first page of findings."""
    session.api.list_findings(rerun_audit=True)
    session.run_audit()
    return session.api.list_findings()
