"""Opening a listening socket, and configuring the web server for it."""

import importlib.util
import logging
import socket
from typing import Any

from featurestore.base.errors import CocktailError
from featurestore.base.messages import Argument, join_message_parts

_SHUTDOWN_TIMEOUT_SECONDS = 2  # How long in-flight requests may take once the server is told to stop.


def require_serve_extra(feature_name: str, make_target: str) -> None:
    """Raise `CocktailError`, naming `feature_name` and `make_target`, if the `serve` extra is missing."""
    if not all(map(importlib.util.find_spec, ("python_multipart", "starlette", "uvicorn"))):
        raise CocktailError(
            f"{feature_name} needs the serve extra. "
            f"In the clone, run `make {make_target}` or `pip install '.[serve]'`."
        )


def open_listening_socket(host: str, port: int, *other_arguments: Argument) -> socket.socket:
    """Return a listening TCP socket. On failure, the error suggests changing `port` or `other_arguments`."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        hint = join_message_parts([Argument("port"), *other_arguments], " or ")
        raise CocktailError(f"Cannot listen on {host}:{port}: {error}. Choose another ", hint, ".") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_uvicorn_server(app: Any) -> Any:
    """Return a Uvicorn server for the ASGI `app` that logs only errors."""
    import uvicorn

    config = uvicorn.Config(
        app, log_level="error", server_header=False, timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS
    )
    server = uvicorn.Server(config)
    # Uvicorn would log a traceback for each request that the shutdown cancels.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    return server
