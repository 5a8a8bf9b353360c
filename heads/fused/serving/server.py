"""Serving a model over HTTP."""

import ipaddress
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from featurestore.base.arguments import check_argument_types
from featurestore.base.messages import Argument
from featurestore.base.progress import SILENT, Progress
from heads.fused.serving.listener import create_uvicorn_server, open_listening_socket, require_serve_extra

if TYPE_CHECKING:
    from starlette.applications import Starlette


@check_argument_types
def create_app(model: str | Path, hosts: Sequence[str] = ("*",)) -> "Starlette":
    """Create the ASGI application of `cocktail serve`. The model is loaded before this returns.

    Args:
        model: A model directory, or a file in one.
        hosts: The allowed values of the Host header. "*" allows any.

    Returns:
        An application with a web page, `POST /predict`, `GET /model` and `GET /health`.

    Raises:
        CocktailError: If the `serve` extra is not installed, or the model cannot be loaded.
    """
    require_serve_extra("Serving", "serve")
    from heads.fused.serving.web import build_app

    return build_app(model, hosts)


@check_argument_types
def serve(model: str | Path, host: str = "127.0.0.1", port: int = 8000, progress: Progress = SILENT) -> None:
    """Serve a model over HTTP until interrupted. There is no authentication.

    Args:
        model: A model directory, or a file in one.
        host: The address to listen on.
        port: The port to listen on. With 0, the operating system chooses one.
        progress: Receives a notice with the server's URL.

    Raises:
        CocktailError: If the `serve` extra is not installed, the address cannot be bound, or the model
            cannot be loaded.
    """
    require_serve_extra("Serving", "serve")
    with open_listening_socket(host, port, Argument("host")) as listener:
        address, port, *_ = listener.getsockname()
        url_host = f"[{host}]" if ":" in host else host or address
        # On loopback, other Host headers are rejected to prevent DNS rebinding through the user's browser.
        is_loopback = ipaddress.ip_address(address).is_loopback
        progress.stage(f"Loading {model}")
        app = create_app(model, ["localhost", "127.0.0.1", url_host] if is_loopback else ["*"])
        progress.stage("Serving")
        progress.notice(f"Serving {model} at http://{url_host}:{port}/ (Ctrl-C stops it).")
        if not is_loopback:
            progress.notice(
                "Anyone who can reach that address can use the model: there is no authentication."
            )
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # The response reports its errors.
        create_uvicorn_server(app).run([listener])
