"""The real server, as a process on a free port of 127.0.0.1."""

import asyncio
import http.client
import io
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from PIL import Image

from featurestore import CocktailError
from heads.fused import Classifier, create_app, serve
from heads.fused.inference.predict import get_throughput_threshold
from heads.fused.serving import uploads
from heads.fused.serving.web import MAX_UPLOAD_BYTES
from tests.samples import COLOURS, MARKUP, encode_image, generate_png
from tests.test_cli import COCKTAIL

GREEN_IMAGE = generate_png(77, COLOURS["green"], (30, 40))
FORM_HEADERS = {"Content-Type": "multipart/form-data; boundary=b"}


@contextmanager
def run_server(model):
    """Yield the port and process of `cocktail serve`, and then check that SIGINT stops it cleanly."""
    command = [COCKTAIL, "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url_match = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stderr.readline())
            yield int(url_match[1]), server
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(20) == 0
        assert server.stderr.read() == ""


@pytest.fixture(scope="module")
def port(exported):
    with run_server(exported.folder) as (port, _):
        yield port


def send_request(port, body, path="/predict", method="POST", headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    text = response.read()
    connection.close()
    return response.status, json.loads(text) if text.startswith((b"{", b"[")) else text


def encode_form(*parts):
    header = b'--b\r\nContent-Disposition: form-data; name="photo"'
    return b"".join(header + name + b"\r\n\r\n" + data + b"\r\n" for name, data in parts) + b"--b--\r\n"


def test_raw_body_and_multipart_form_return_the_classifiers_prediction(port, exported):
    (expected,) = Classifier(exported.folder).predict(GREEN_IMAGE)
    status, document = send_request(port, GREEN_IMAGE, "/predict?top=2")
    assert status == 200
    assert document["label"] == MARKUP
    assert len(document["top"]) == 2
    assert document["unfamiliar"] is False
    assert document["probability"] == pytest.approx(expected.probability, abs=1e-5)
    form_body = encode_form((b'; filename="\xe9<b>.png"', GREEN_IMAGE))
    status, form_document = send_request(port, form_body, "/predict?top=2", headers=FORM_HEADERS)
    assert status == 200
    assert form_document == document | {"path": "é<b>.png"}
    assert send_request(port, None, "/health", "GET")[1]["status"] == "ok"


@pytest.mark.parametrize(
    ("request_arguments", "status", "cause"),
    [
        ({"body": b""}, 400, "empty"),
        ({"body": b"junk"}, 422, "not an image"),
        ({"body": GREEN_IMAGE[:200]}, 422, "damaged"),
        ({"body": encode_image(Image.new("1", (12_000, 11_000)))}, 413, "120 megapixels"),
        ({"body": b"", "headers": {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}}, 413, "64 MB"),
        ({"body": [bytes(1_000_000)] * 65}, 413, "64 MB"),
        ({"body": GREEN_IMAGE, "path": "/predict?top=0"}, 400, "top must be"),
        ({"body": GREEN_IMAGE, "path": "/predict?top=%C2%B2"}, 400, "top must be"),
        ({"body": GREEN_IMAGE, "path": "/predict?explain=maybe"}, 400, "explain must be"),
        ({"body": encode_form((b"", b"a.jpg")), "headers": FORM_HEADERS}, 400, "no file"),
        (
            {"body": encode_form(*[(b'; filename="a"', GREEN_IMAGE)] * 2), "headers": FORM_HEADERS},
            400,
            "Too many files",
        ),
        ({"body": b"junk", "headers": FORM_HEADERS}, 400, "multipart"),
        ({"body": b"junk", "headers": {"Content-Type": "multipart/form-data"}}, 400, "boundary"),
        ({"body": None, "method": "GET"}, 405, "Not Allowed"),
    ],
)
def test_invalid_upload_returns_status_and_cause(request_arguments, status, cause, port):
    actual_status, document = send_request(port, **request_arguments)
    assert actual_status == status
    assert cause in document["error"]


@pytest.mark.parametrize("query", ["top=2", "preview=1", "explain=1&preview=1"])
def test_batch_returns_the_same_results_as_separate_requests(query, port):
    batch_size = send_request(port, None, "/model", "GET")[1]["batch_size"]
    images = [generate_png(seed, list(COLOURS.values())[seed % 3]) for seed in range(batch_size)]
    images[1:1] = [b"junk", b"", encode_image(Image.new("1", (12_000, 11_000)))]
    form_body = encode_form(*((b'; filename="a"', image) for image in images))
    status, documents = send_request(port, form_body, f"/predict-batch?{query}", headers=FORM_HEADERS)
    assert status == 200
    for image, actual in zip(images, documents, strict=True):
        expected = send_request(port, image, f"/predict?{query}")[1]
        assert actual.keys() == expected.keys()
        for key in ("error", "label", "preview", "probability", "unfamiliar_score"):
            assert actual.get(key) == pytest.approx(expected.get(key), abs=1e-3)


def test_batch_with_too_many_files_is_rejected(port):
    batch_size = send_request(port, None, "/model", "GET")[1]["batch_size"]
    form_body = encode_form(*[(b'; filename="a"', GREEN_IMAGE)] * (2 * batch_size + 1))
    status, document = send_request(port, form_body, "/predict-batch", headers=FORM_HEADERS)
    assert status == 400
    assert "Too many files" in document["error"]


def test_large_image_is_classified_apart_from_its_batch(exported, monkeypatch):
    upload_classifier = uploads.UploadClassifier(exported.folder)
    images = [
        generate_png(0, COLOURS["red"], (20, 20)),
        GREEN_IMAGE,
        generate_png(0, COLOURS["blue"], (20, 20)),
    ]
    batch_sizes = []
    predict = Classifier.predict

    def record_batch_size(self, batch, top):
        batch_sizes.append(len(batch))
        return predict(self, batch, top)

    monkeypatch.setattr(uploads, "_LARGE_IMAGE_PIXELS", 20 * 20)
    monkeypatch.setattr(Classifier, "predict", record_batch_size)
    query = uploads.Query(top=1, explain=False, preview=False)
    documents = upload_classifier.classify_files(list(map(io.BytesIO, images)), query)
    assert batch_sizes == [1, 2]
    assert [document["label"] for document in documents] == ["red", MARKUP, "blue"]


def test_batch_is_split_at_its_pixel_limit(exported, monkeypatch):
    upload_classifier = uploads.UploadClassifier(exported.folder)
    images = [generate_png(0, COLOURS[name], (20, 20)) for name in ("red", "blue", "blue")]
    batch_sizes = []
    predict = Classifier.predict
    monkeypatch.setattr(uploads, "_MAX_BATCH_PIXELS", 2 * 20 * 20)
    monkeypatch.setattr(
        Classifier,
        "predict",
        lambda self, batch, top: batch_sizes.append(len(batch)) or predict(self, batch, top),
    )
    query = uploads.Query(top=1, explain=False, preview=False)
    documents = upload_classifier.classify_files(list(map(io.BytesIO, images)), query)
    assert batch_sizes == [2, 1]
    assert [document["label"] for document in documents] == ["red", "blue", "blue"]


def test_loaded_model_classifies_a_batch_after_its_files_are_replaced(exported, tmp_path):
    directory = shutil.copytree(exported.folder, tmp_path / "model")
    classifier = uploads.UploadClassifier(directory).classifier
    shutil.rmtree(directory)
    predictions = classifier.predict([GREEN_IMAGE] * get_throughput_threshold())
    assert {prediction.label for prediction in predictions} == {MARKUP}


def test_loopback_server_rejects_other_host_headers(port):
    statuses = [
        send_request(port, GREEN_IMAGE, headers={"Host": host})[0]
        for host in (f"localhost:{port}", "other.example")
    ]
    assert statuses == [200, 400]


@pytest.mark.slow
def test_concurrent_responses_match_their_requests(port, exported):
    images = [generate_png(seed, list(COLOURS.values())[seed % 3]) for seed in range(96)]
    with ThreadPoolExecutor(16) as executor:
        responses = list(executor.map(lambda image: send_request(port, image), images))
    scores = [document["unfamiliar_score"] for _, document in responses]
    expected_scores = [
        prediction.unfamiliar_score for prediction in Classifier(exported.folder).predict(images)
    ]
    assert scores == pytest.approx(expected_scores, abs=1e-3)


@pytest.mark.slow
def test_stalled_upload_does_not_block_shutdown(exported):
    with socket.socket() as client, run_server(exported.folder) as (port, server):
        client.connect(("127.0.0.1", port))
        client.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nhalf")
        assert send_request(port, GREEN_IMAGE)[0] == 200
    assert server.returncode == 0


async def post_to_app(app, body, sent_messages):
    async def receive():
        return {"type": "http.request", "body": body}

    async def send(message):
        sent_messages.append(message)

    scope = {"type": "http", "method": "POST", "path": "/predict", "query_string": b"", "headers": []}
    await app(scope, receive, send)


def run_in_thread(coroutine):
    with ThreadPoolExecutor(1) as executor:  # Playwright runs its own event loop in the main thread.
        executor.submit(asyncio.run, coroutine).result()


def test_large_images_are_processed_one_at_a_time(exported, monkeypatch):
    app = create_app(exported.folder)
    active_calls = []
    concurrency_levels = []
    sent_messages = []
    predict = Classifier.predict

    def predict_slowly(self, data, top):
        active_calls.append(data)
        time.sleep(0.2)
        concurrency_levels.append(len(active_calls))
        active_calls.pop()
        return predict(self, GREEN_IMAGE, top)

    async def post_concurrently():
        large_image = encode_image(Image.new("1", (4000, 4000)))
        await asyncio.gather(*(post_to_app(app, large_image, sent_messages) for _ in range(3)))

    monkeypatch.setattr(Classifier, "predict", predict_slowly)
    run_in_thread(post_concurrently())
    assert concurrency_levels == [1, 1, 1]
    assert [message["status"] for message in sent_messages if "status" in message] == [200] * 3


def test_internal_error_returns_500_without_details_and_is_reraised(exported, monkeypatch):
    app = create_app(exported.folder)
    sent_messages = []
    monkeypatch.setattr(Classifier, "predict", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run_in_thread(post_to_app(app, GREEN_IMAGE, sent_messages))
    start_message, body_message = sent_messages
    assert start_message["status"] == 500
    document = json.loads(body_message["body"])
    assert list(document) == ["error"]
    assert "log" in document["error"]
    assert "division" not in document["error"].lower()


def test_port_in_use_and_missing_extra_raise_errors_that_name_the_cause(port, exported, monkeypatch):
    with pytest.raises(CocktailError, match="`port`"):
        serve(exported.folder, port=port)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(CocktailError, match="serve extra"):
        serve(exported.folder, port=0)
