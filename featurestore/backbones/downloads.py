"""Access to the Hugging Face Hub, and the translation of any download error into a cause and a hint."""

import errno
import socket
import ssl
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPException, responses
from typing import Any, NamedTuple

from featurestore.base.errors import get_first_line
from featurestore.base.runtimes import load_huggingface_hub

_LOGIN_HINT = "log in with `hf auth login` or set HF_TOKEN"
_CACHE_HINT = "set HF_HOME (KERAS_HOME for a backbone from Keras) to another directory"
_PROXY_HINT = "Check the proxy's address and credentials in HTTPS_PROXY"
_NETWORK_ERRNOS = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)


class Diagnosis(NamedTuple):
    """Why a download failed, and the next step. Neither ends in a full stop."""

    cause: str
    hint: str


class _RateLimitError(Exception):
    """The Hub responded with HTTP 429."""

    def __init__(self, response: Any) -> None:
        self.response = response


def _raise_on_rate_limit(response: Any) -> None:
    """Fail at once on HTTP 429. The client would silently retry five times, which takes over 20 minutes."""
    if response.status_code == 429:
        raise _RateLimitError(response)


@contextmanager
def open_hub_client(create_error: Callable[[str, str], Exception]) -> Iterator[Any]:
    """Yield the `huggingface_hub` module, and raise any exception as `create_error(cause, hint)`."""
    hub = load_huggingface_hub()
    response_hooks = []
    try:
        response_hooks = hub.get_session().event_hooks["response"]  # Fails on an invalid proxy URL.
        response_hooks.append(_raise_on_rate_limit)
        with hub.utils.disable_progress_bars():
            yield hub
    except Exception as error:  # The exceptions of the client's transports share no base class.
        raise create_error(*diagnose_download_error(error)) from error
    finally:
        if _raise_on_rate_limit in response_hooks:
            response_hooks.remove(_raise_on_rate_limit)


def diagnose_download_error(error: BaseException) -> Diagnosis:
    """Return the cause of `error`, which the Hub's client, urllib or Keras raised, and the next step.

    Each of them wraps the original exception in a generic one, so the whole chain is examined.
    """
    chain = _list_exception_chain(error)
    for diagnose in (_diagnose_hub_error, _diagnose_http_status, _diagnose_local_error):
        if diagnosis := next(filter(None, map(diagnose, chain)), None):
            return diagnosis
    connection_errors = list(filter(_is_connection_error, chain))
    if not connection_errors:
        return Diagnosis(get_first_line(error) or type(error).__name__, "Retry")
    root_error = connection_errors[-1]
    detail = get_first_line(getattr(root_error, "reason", root_error)) or type(root_error).__name__
    if urllib.request.getproxies().keys() & {"https", "all"}:
        return Diagnosis(f"no connection, with a proxy configured: {detail}", _PROXY_HINT)
    return Diagnosis(f"no connection: {detail}", "Check the network connection and retry")


def _list_exception_chain(error: BaseException) -> list[BaseException]:
    """Return `error` and the exceptions that led to it, from the outermost to the original."""
    chain: list[BaseException] = []
    current: BaseException | None = error
    while current is not None and current not in chain:
        chain.append(current)
        reason = current.reason if isinstance(current, urllib.error.URLError) else None
        current = reason if isinstance(reason, BaseException) else current.__cause__ or current.__context__
    return chain


def _has_class_name(error: BaseException, *names: str) -> bool:
    """Return whether the class of `error`, or a base class, is in `names`, without importing its library."""
    return any(base.__name__ in names for base in type(error).__mro__)


def _diagnose_hub_error(error: BaseException) -> Diagnosis | None:
    if _has_class_name(error, "OfflineModeIsEnabled"):
        return Diagnosis("offline mode is enabled", "Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE")
    if _has_class_name(error, "GatedRepoError"):
        return Diagnosis("the repository is gated", f"Accept its terms on its page, and {_LOGIN_HINT}")
    if _has_class_name(error, "RepositoryNotFoundError"):
        hint = f"Check the name; if it is private, {_LOGIN_HINT}"
        return Diagnosis("repository not found or not accessible", hint)
    if _has_class_name(error, "FileMetadataError"):
        hint = "Check HF_ENDPOINT, and whether a proxy or a login page intercepts requests"
        return Diagnosis("the response is not from a Hugging Face server", hint)
    return None


def _diagnose_http_status(error: BaseException) -> Diagnosis | None:
    is_from_hub = not isinstance(error, urllib.error.HTTPError)
    if isinstance(error, urllib.error.HTTPError):
        status = error.code
    else:
        status = getattr(getattr(error, "response", None), "status_code", 0)
    if status < 400:
        return None
    if status == 401 and is_from_hub:
        hint = "Replace the invalid or expired token: run `hf auth login --force`, or change HF_TOKEN"
    elif status in (401, 403):
        hint = "Check whether a firewall or a proxy blocks the host"
        if is_from_hub:
            hint += ", and that the token in HF_TOKEN or from `hf auth login` has read access"
    elif status in (404, 410):
        hint = "Check the name, the revision and HF_ENDPOINT" if is_from_hub else "Upgrade cocktail and Keras"
    elif status == 407:
        hint = _PROXY_HINT
    elif status == 429:
        hint = "Wait five minutes"
        if is_from_hub:
            hint += f", or {_LOGIN_HINT} for a higher limit"
    elif status >= 500:
        hint = "Retry later, when the server has recovered"
    else:
        hint = "Retry"
    return Diagnosis(f"the server returned HTTP {status} {responses.get(status, '')}".strip(), hint)


def _diagnose_local_error(error: BaseException) -> Diagnosis | None:
    """Diagnose the disk, the certificates and the proxy."""
    detail = get_first_line(error)
    error_number = getattr(error, "errno", None)
    # The Hub's Xet client is native code, which reports the operating system's error only as text.
    if error_number in (errno.ENOSPC, errno.EDQUOT) or "No space left on device" in str(error):
        return Diagnosis("the disk is full", f"Free disk space, or {_CACHE_HINT}")
    if error_number in (errno.EACCES, errno.EROFS) and getattr(error, "filename", None):
        return Diagnosis(f"the cache is not writable: {detail}", f"Fix its permissions, or {_CACHE_HINT}")
    if isinstance(error, ssl.SSLCertVerificationError):
        hint = "Check the system clock, or set SSL_CERT_FILE to your network's CA certificates"
        return Diagnosis(f"the server's certificate is not trusted: {detail}", hint)
    # urllib raises a plain `OSError` when a proxy refuses a request.
    if _has_class_name(error, "ProxyError") or detail.startswith("Tunnel connection failed"):
        return Diagnosis(f"the proxy refused the request: {detail}", _PROXY_HINT)
    return None


def _is_connection_error(error: BaseException) -> bool:
    return (
        isinstance(error, ConnectionError | TimeoutError | socket.gaierror | ssl.SSLError | HTTPException)
        or _has_class_name(error, "URLError", "TransportError")
        or getattr(error, "errno", None) in _NETWORK_ERRNOS
    )
