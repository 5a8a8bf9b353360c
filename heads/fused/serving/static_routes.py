"""Routes for a page's static files. Needs the `serve` extra."""

from collections.abc import Mapping
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route


def build_static_routes(directory: Path, headers: Mapping[str, str] | None = None) -> list[Route]:
    """Return one route for each file in `directory`, so that no request can name any other file.

    `index.html` is served at `/`. Each response has `headers`.
    """
    return [_build_file_route(file, headers) for file in directory.iterdir()]


def _build_file_route(file: Path, headers: Mapping[str, str] | None) -> Route:
    async def handle_request(_: Request) -> Response:
        return FileResponse(file, headers=headers)

    return Route(f"/{file.name}".removesuffix("index.html"), handle_request, name="static")
