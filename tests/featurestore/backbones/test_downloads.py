"""Download errors, raised by the real clients over mock transports."""

import errno
import socket
import ssl
import time
import urllib.error
import urllib.request

import httpx2
import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http

from featurestore import CATALOGUE
from featurestore.backbones.downloads import diagnose_download_error
from featurestore.backbones.names import find_backbone
from featurestore.backbones.recipe import make_recipe
from featurestore.backbones.weights import create_download_error, locate_weights
from featurestore.base.errors import WeightsUnavailableError

CERTIFICATE_ERROR = ssl.SSLCertVerificationError(1, "self-signed certificate in certificate chain")
DNS_ERROR = socket.gaierror(-2, "Name or service not known")


@pytest.fixture(autouse=True)
def proxies(monkeypatch):
    proxies = {}
    monkeypatch.setattr(urllib.request, "getproxies", lambda: proxies)
    return proxies


@pytest.fixture(params=["resnet18", "hf://someone/model"])
def get_hub_error(request, tmp_path, monkeypatch):
    """Return a function that downloads a file or a preset through a mock transport, and returns the error."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(time, "sleep", lambda _: None)

    def get_error(handle_request):
        def create_client():
            hooks = {"request": [_http.hf_request_event_hook]}
            return httpx2.Client(transport=httpx2.MockTransport(handle_request), event_hooks=hooks)

        monkeypatch.setattr(_http, "_GLOBAL_CLIENT", None)
        monkeypatch.setattr(_http, "_GLOBAL_CLIENT_FACTORY", create_client)
        with pytest.raises(WeightsUnavailableError) as caught:
            locate_weights(make_recipe(find_backbone(request.param)))
        return str(caught.value)

    return get_error


@pytest.mark.parametrize(
    ("status", "headers", "cause", "hint"),
    [
        (401, {"X-Error-Message": "Invalid credentials in Authorization header"}, "401", "expired token"),
        (401, {"X-Error-Code": "GatedRepo"}, "gated", "Accept its terms"),
        (401, {"X-Error-Code": "RepoNotFound"}, "not found", "private"),
        (403, {}, "403", "firewall"),
        (404, {"X-Error-Code": "RevisionNotFound"}, "404", "revision"),
        (429, {}, "429", "Wait five minutes"),
        (503, {}, "503", "Retry later"),
    ],
)
def test_hub_status_has_a_specific_cause_and_hint(status, headers, cause, hint, get_hub_error):
    message = get_hub_error(lambda _: httpx2.Response(status, headers=headers))
    assert cause in message
    assert hint in message
    assert "network connection" not in message


@pytest.mark.parametrize(
    ("error_class", "original_error", "cause", "hint"),
    [
        (httpx2.ConnectError, DNS_ERROR, "Name or service not known", "network connection"),
        (httpx2.ConnectTimeout, TimeoutError("timed out"), "timed out", "network connection"),
        (httpx2.ConnectError, CERTIFICATE_ERROR, "self-signed", "SSL_CERT_FILE"),
        (httpx2.ProxyError, OSError("407 Proxy Authentication Required"), "407", "HTTPS_PROXY"),
    ],
)
def test_hub_transport_error_has_a_specific_cause_and_hint(
    error_class, original_error, cause, hint, get_hub_error
):
    def raise_error(_):
        raise error_class(str(original_error)) from original_error

    message = get_hub_error(raise_error)
    assert cause in message
    assert hint in message


def test_offline_mode_names_its_variable(get_hub_error, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in get_hub_error(lambda _: pytest.fail("a request was sent"))


def create_http_error(status):
    error = urllib.error.HTTPError("https://example.invalid", status, "", {}, None)
    error.close()
    return error


@pytest.mark.parametrize(
    ("error", "cause", "hint"),
    [
        (create_http_error(403), "403", "firewall"),
        (create_http_error(404), "404", "Upgrade"),
        (create_http_error(429), "429", "Wait"),
        (create_http_error(503), "503", "Retry later"),
        (urllib.error.URLError(DNS_ERROR), "Name or service not known", "network connection"),
        (urllib.error.URLError(CERTIFICATE_ERROR), "self-signed", "SSL_CERT_FILE"),
        (urllib.error.URLError(OSError("Tunnel connection failed: 407")), "407", "HTTPS_PROXY"),
    ],
)
def test_error_from_the_keras_host_has_a_specific_cause_and_hint(error, cause, hint, tmp_path, monkeypatch):
    def raise_error(*args, **kwargs):
        raise error

    monkeypatch.setenv("KERAS_HOME", str(tmp_path))
    monkeypatch.setattr(urllib.request, "urlopen", raise_error)
    with pytest.raises(WeightsUnavailableError, match=f"{cause}.*{hint}") as caught:
        locate_weights(make_recipe(CATALOGUE["xception"]))
    assert "HF_TOKEN" not in str(caught.value)


def test_cause_is_found_behind_the_generic_exception_of_keras():
    error = Exception("URL fetch failure")
    error.__context__ = create_http_error(503)
    assert "503" in str(create_download_error(make_recipe(CATALOGUE["xception"]), error))


@pytest.mark.parametrize(
    ("error", "cause", "hint"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "disk is full", "Free disk space"),
        (RuntimeError("IO Error: No space left on device (os error 28)"), "disk is full", "HF_HOME"),
        (OSError(errno.EACCES, "Permission denied", "/cache"), "/cache", "permissions"),
        (ValueError("Incomplete or corrupted file"), "corrupted", "Retry"),
    ],
)
def test_local_error_is_not_attributed_to_the_network(error, cause, hint):
    diagnosis = diagnose_download_error(error)
    assert cause in diagnosis.cause
    assert hint in diagnosis.hint


def test_connection_error_names_a_configured_proxy_but_not_its_credentials(proxies):
    proxies["https"] = "http://user:secret@proxy.invalid"
    diagnosis = diagnose_download_error(ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused"))
    assert "HTTPS_PROXY" in diagnosis.hint
    assert "secret" not in str(diagnosis)
