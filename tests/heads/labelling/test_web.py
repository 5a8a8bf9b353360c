"""The HTTP behaviour of the labelling page, and the security headers that it shares with `serve`."""

import http.client
import json
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from heads.labelling.jobs import _serve_in_background
from tests.heads.fused.test_serve import GREEN_IMAGE, run_server
from tests.heads.labelling.sessions import open_embedded_session, write_unlabelled_images

RELEASED_MODEL = Path(__file__).parents[2] / "released/v7/tags/model"
IMAGE_COUNT = 6
LABELLING_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
MODEL_SERVER_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


@pytest.fixture
def labelling_url(engine, tmp_path, store):
    data_directory = write_unlabelled_images(tmp_path / "images", IMAGE_COUNT // 3)
    with (
        open_embedded_session(data_directory, store) as session,
        socket.create_server(("127.0.0.1", 0)) as listener,
        _serve_in_background(session.api, listener) as url,
    ):
        yield url


def send_request(url, body=None, headers=None):
    """Return the status and the security headers of the response to a GET, or to a POST of `body`."""
    url_parts = urlsplit(url)
    connection = http.client.HTTPConnection(url_parts.netloc, timeout=30)
    connection.request("POST" if body else "GET", url_parts.path, body, headers or {})
    response = connection.getresponse()
    response.read()
    connection.close()
    security_headers = {
        name: response.headers[name] for name in LABELLING_HEADERS if name in response.headers
    }
    return response.status, security_headers


def test_labelling_server_sends_its_security_headers(labelling_url):
    for path, body, expected_status in (
        ("", None, 200),
        ("page.js", None, 200),
        ("images/0/small", None, 200),
        ("api/get-state", "{}", 200),
        ("api/get-state", "junk", 400),
        ("api/select_tag", "{}", 404),
        ("missing.js", None, 404),
    ):
        assert send_request(labelling_url + path, body) == (expected_status, LABELLING_HEADERS), path
    cross_site_headers = {"Sec-Fetch-Site": "cross-site"}
    assert send_request(labelling_url, headers=cross_site_headers) == (403, LABELLING_HEADERS)
    assert send_request(labelling_url, headers={"Host": "example.test"}) == (400, {})


@pytest.mark.slow
def test_model_server_sends_its_security_headers():
    with run_server(RELEASED_MODEL) as (port, _):
        url = f"http://127.0.0.1:{port}/"
        for path, body, expected_status in (
            ("", None, 200),
            ("page.js", None, 200),
            ("model", None, 200),
            ("predict", GREEN_IMAGE, 200),
            ("predict", b"junk", 422),
            ("missing.js", None, 404),
        ):
            assert send_request(url + path, body) == (expected_status, MODEL_SERVER_HEADERS), path
        assert send_request(url, headers={"Host": "example.test"}) == (400, {})


@pytest.mark.parametrize("index", [-1, IMAGE_COUNT])
def test_image_index_out_of_range_is_rejected_and_saves_nothing(index, labelling_url, store):
    valid_change = {"image_index": 0, "action": "skip"}
    for route, body in (
        ("search-images", {"image_index": index}),
        ("find-neighbours", {"image_index": index}),
        ("save-annotations", {"selection_method": "", "changes": [valid_change | {"image_index": index}]}),
        ("save-annotations", {"selection_method": "", "changes": [valid_change | {"paired_index": index}]}),
    ):
        status, _ = send_request(f"{labelling_url}api/{route}", json.dumps(body))
        assert status == 400, body
    assert not (store / "answers.csv").exists()
