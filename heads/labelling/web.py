"""The labelling page's web application. It requires the `serve` extra."""

from pathlib import Path

import anyio
import msgspec
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from featurestore.base.errors import CocktailError
from featurestore.images.find import escape_path
from featurestore.images.pixel_hash import compute_pixel_hash
from heads.fused.serving.security import build_security_headers, create_decode_limiter, create_host_middleware
from heads.fused.serving.static_routes import build_static_routes
from heads.labelling.api import LabellingApi
from heads.labelling.routes import REQUEST_TYPE_BY_ROUTE, dispatch_request
from heads.report.thumbnail import encode_resized_jpeg

_IMAGE_SIZES = {"small": 400, "large": 1600}  # In pixels.
_JPEG_QUALITY = 85
_MAX_BODY_BYTES = 2_000_000
_STATIC_DIRECTORY = Path(__file__).with_name("static")
_SECURITY_HEADERS = build_security_headers(image_sources="'self' data:") | {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def build_app(api: LabellingApi, secret: str) -> Starlette:
    """Return the ASGI application, mounted at `/{secret}/`, which other sites and users cannot guess."""
    decode_limiter = create_decode_limiter()
    api_limiter = anyio.CapacityLimiter(1)
    images = api.collection.images

    def build_api_response(route: str, body: bytes) -> Response:
        try:
            return JSONResponse(dispatch_request(api, route, body))
        except (CocktailError, msgspec.MsgspecError, UnicodeError) as error:
            return JSONResponse({"error": escape_path(str(error))}, 400)

    async def handle_api_request(request: Request) -> Response:
        route = request.path_params["route"]
        if route not in REQUEST_TYPE_BY_ROUTE:
            return JSONResponse({"error": "Unknown API endpoint."}, 404)
        if not 0 < int(request.headers.get("content-length", 0)) <= _MAX_BODY_BYTES:
            message = f"Send a body of 1 to {_MAX_BODY_BYTES:,} bytes, with a Content-Length header."
            return JSONResponse({"error": message}, 413)
        body = await request.body()
        return await anyio.to_thread.run_sync(build_api_response, route, body, limiter=api_limiter)

    async def cache_pixel_hash(index: int) -> None:
        """Hash the pixels while the user views the image, so that saving its annotation is fast."""
        image = images[index]
        await anyio.to_thread.run_sync(
            compute_pixel_hash, api.data_directory / image.path, image.hash, limiter=decode_limiter
        )

    async def handle_image_request(request: Request) -> Response:
        index = request.path_params["index"]
        size = _IMAGE_SIZES.get(request.path_params["size"])
        if size and index < len(images):
            jpeg = await anyio.to_thread.run_sync(
                encode_resized_jpeg,
                api.data_directory,
                images[index],
                size,
                _JPEG_QUALITY,
                limiter=decode_limiter,
            )
            if jpeg:
                headers = {"Cache-Control": "private, max-age=86400"}
                return Response(jpeg, 200, headers, "image/jpeg", BackgroundTask(cache_pixel_hash, index))
        return PlainTextResponse("The image does not exist, or its file has changed.", 404)

    async def handle_root_request(_: Request) -> Response:
        return PlainTextResponse("Open the full URL that `cocktail label` printed.", 404)

    routes = [
        Route("/api/{route}", handle_api_request, methods=["POST"]),
        Route("/images/{index:int}/{size}", handle_image_request),
        *build_static_routes(_STATIC_DIRECTORY),
    ]
    middleware = [create_host_middleware(["127.0.0.1", "localhost"]), Middleware(_enforce_same_origin)]
    return Starlette(
        routes=[Mount(f"/{secret}", routes=routes), Route("/", handle_root_request)], middleware=middleware
    )


def _enforce_same_origin(app: ASGIApp) -> ASGIApp:
    """Wrap `app` to add security headers, and to reject other sites' requests even if they know the URL."""

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        handler = app
        if _is_cross_origin(scope):
            handler = PlainTextResponse("Cross-origin requests are not allowed.", 403)
        await handler(scope, receive, send_with_headers)

    return handle_request


def _is_cross_origin(scope: Scope) -> bool:
    """Return whether the browser's headers show a request from another site, other than a followed link."""
    headers = Headers(raw=scope.get("headers", []))
    expected_origin = f"http://{headers.get('host')}"
    if headers.get("origin", expected_origin) != expected_origin:
        return True
    is_cross_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    is_navigation = headers.get("sec-fetch-dest") == "document" and scope.get("method") == "GET"
    return is_cross_site and not is_navigation
