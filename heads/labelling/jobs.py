"""`cocktail label`: serves the labelling page, or lists the images to label next."""

import secrets
import threading
import webbrowser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from socket import socket

import numpy as np

from featurestore.backbones.specification import Backbone
from featurestore.base.arguments import check_argument_types, check_range
from featurestore.base.progress import SILENT, Progress
from featurestore.dataset.source import Source
from featurestore.extraction.options import ExtractionOptions
from featurestore.images.find import escape_path
from featurestore.store.annotations import save_selection_methods
from featurestore.store.directory import DEFAULT_STORE, Store
from heads.fused.serving.listener import create_uvicorn_server, open_listening_socket, require_serve_extra
from heads.labelling.api import LabellingApi
from heads.labelling.session import open_labelling_session

_HOST = "127.0.0.1"


@dataclass(frozen=True)
class NextPhoto:
    """An image that `next_photos` recommends labelling.

    Attributes:
        path: The image's path, relative to the data directory.
        label: The suggested class, or None if there is no suggestion.
        probability: The probability of the suggestion, or None if the model cannot predict yet.
    """

    path: str
    label: str | None
    probability: float | None


@check_argument_types
def label_photos(
    data: str | Path | Source,
    store: str | Path = DEFAULT_STORE,
    backbones: Sequence[str | Backbone] | None = None,
    *,
    classes: Sequence[str] = (),
    weights: Mapping[str, str | Path] | None = None,
    engine: str = "auto",
    precision: str = "auto",
    forget: bool = False,
    port: int = 0,
    browser: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Serve the labelling page on this machine until interrupted. Each annotation is saved immediately.

    Args:
        data: The data directory, or a `Source`. Any number of its images may have labels.
        store: The directory of the store, which holds the embeddings and annotations.
        backbones: Backbone names or `Backbone` objects. None uses the best one that the store has, or else
            the best available one of the default set.
        classes: Class or tag names to offer, in addition to those that the dataset has.
        weights: Local weight files, by backbone name.
        engine: The inference engine. "auto" selects one for this machine.
        precision: "auto", "f32" or "int8".
        forget: Whether to reset the options saved in the store instead of reusing them.
        port: The TCP port to listen on. 0 selects a free one.
        browser: Whether to open the page in the default web browser.
        progress: Receives stages and notices. One notice gives the page's URL.

    Raises:
        CocktailError: If an argument or the dataset is invalid, or the page's dependencies are missing.
    """
    require_serve_extra("The labelling page", "label")
    options = ExtractionOptions(weights, engine, precision, forget=forget)
    with (
        open_listening_socket(_HOST, port) as listener,
        open_labelling_session(
            data, Store(store), backbones, classes=classes, options=options, progress=progress
        ) as session,
        _serve_in_background(session.api, listener) as url,
    ):
        progress.notice(f"Label at {url} (press Ctrl-C to stop; each annotation is saved immediately).")
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        session.embed_images()
        while True:
            progress.stage("Labelling")
            while not session.api.audit_requested.wait(1):
                pass  # On Windows, Ctrl-C does not interrupt a wait that has no timeout.
            session.run_audit()


@check_argument_types
def next_photos(
    data: str | Path | Source,
    count: int,
    store: str | Path = DEFAULT_STORE,
    backbones: Sequence[str | Backbone] | None = None,
    *,
    classes: Sequence[str] = (),
    weights: Mapping[str, str | Path] | None = None,
    engine: str = "auto",
    precision: str = "auto",
    forget: bool = False,
    progress: Progress = SILENT,
) -> list[NextPhoto]:
    """Return the unlabelled images that are the most useful to label next.

    The store records the actively selected images, and keeps them out of the test splits that it generates.

    Args:
        data: The data directory, or a `Source`. Any number of its images may have labels.
        count: The maximum number of images to return. At least 1.
        store: The directory of the store, which holds the embeddings and annotations.
        backbones: Backbone names or `Backbone` objects. None uses the best one that the store has, or else
            the best available one of the default set.
        classes: Class or tag names to offer, in addition to those that the dataset has.
        weights: Local weight files, by backbone name.
        engine: The inference engine. "auto" selects one for this machine.
        precision: "auto", "f32" or "int8".
        forget: Whether to reset the options saved in the store instead of reusing them.
        progress: Receives stages and notices.

    Returns:
        Up to `count` images: the actively selected ones, and then those reserved for evaluation.

    Raises:
        CocktailError: If an argument or the dataset is invalid.
    """
    check_range("count", count, 1)
    options = ExtractionOptions(weights, engine, precision, forget=forget)
    with open_labelling_session(
        data, Store(store), backbones, classes=classes, options=options, progress=progress
    ) as session:
        session.embed_images(search_duplicates=False)
        progress.stage("Selecting images")
        session.api.select_tag(classes[0] if classes else "")
        learner = session.api.active_learner
        collection = session.api.collection
        selected_rows = learner.select_informative_rows(count)
        rows = np.append(selected_rows, learner.list_random_rows())[:count]
        selected_hashes = [collection.hashes[row] for row in selected_rows]
        random_hashes = [collection.hashes[row] for row in collection.random_rows]
        save_selection_methods(Store(store), selected_hashes, random_hashes)
        paths = [escape_path(collection.images[index].path) for index in collection.image_indices[rows]]
        probabilities = learner.predict_probabilities(rows)
        if probabilities is None:
            return [NextPhoto(path, None, None) for path in paths]
        class_names = [*learner.classes, None]
        return [
            NextPhoto(path, class_names[image_probabilities.argmax()], float(image_probabilities.max()))
            for path, image_probabilities in zip(paths, probabilities, strict=True)
        ]


@contextmanager
def _serve_in_background(api: LabellingApi, listener: socket) -> Iterator[str]:
    """Serve the page from a background thread, and yield its URL.

    Ctrl-C then reaches the extraction in the main thread, which saves its embeddings before it stops.
    """
    from heads.labelling.web import build_app

    secret = secrets.token_urlsafe(12)
    server = create_uvicorn_server(build_app(api, secret))
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    url = f"http://{_HOST}:{listener.getsockname()[1]}/{secret}/"
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = True
        thread.join()
