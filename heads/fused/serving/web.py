"""The ASGI application: the page, and the routes that it and other clients call. Needs the `serve` extra."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import anyio
from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Message

from featurestore.base.errors import CocktailError
from featurestore.images.find import IMAGE_EXTENSIONS, escape_path
from heads.fused.inference.predict import get_throughput_threshold
from heads.fused.serving.security import build_security_headers, create_decode_limiter, create_host_middleware
from heads.fused.serving.static_routes import build_static_routes
from heads.fused.serving.uploads import MAX_UPLOAD_PIXELS, Query, UploadClassifier
from heads.models.descriptions import describe_abstention_threshold

MAX_UPLOAD_BYTES = 64_000_000

_MAX_IN_MEMORY_BYTES = 1 << 20  # A larger upload is spooled to disk while it is queued.
_MAX_FORM_FIELD_BYTES = 1 << 14
_MAX_CONCURRENT_BATCHES = 2  # One is decoded while the other is classified.
_RECEIVE_TIMEOUT_SECONDS = 30
_STATIC_DIRECTORY = Path(__file__).with_name("static")
_SECURITY_HEADERS = build_security_headers(image_sources="blob: data:")
_BOOLEAN_BY_TEXT = {"1": True, "true": True, "0": False, "false": False}


def build_app(model: str | Path, hosts: Sequence[str]) -> Starlette:
    """Load `model`, and return an application that serves it to requests whose Host header is in `hosts`."""
    upload_classifier = UploadClassifier(model)
    classifier = upload_classifier.classifier
    display_name_by_class = upload_classifier.display_name_by_class
    batch_size = get_throughput_threshold()
    max_batch_size = 2 * batch_size  # The page appends the remainder of its queue to the last full batch.
    decode_limiter = create_decode_limiter()
    # Batches have their own limiter, so that a request for one image does not queue behind them.
    batch_limiter = anyio.CapacityLimiter(_MAX_CONCURRENT_BATCHES)

    async def classify_file(file: IO[bytes], query: Query) -> dict[str, Any]:
        (result,) = await anyio.to_thread.run_sync(
            upload_classifier.classify_files, [file], query, limiter=decode_limiter
        )
        if isinstance(result, HTTPException):
            raise result
        return result

    async def handle_predict(request: Request) -> Response:
        query = _parse_query(request)
        request = _apply_upload_limits(request)
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            async with _receive_form_files(request, max_file_count=1) as (upload,):
                document = await classify_file(upload.file, query)
                document["path"] = escape_path(upload.filename or "")
        else:
            with SpooledTemporaryFile(_MAX_IN_MEMORY_BYTES) as file:
                async for chunk in request.stream():
                    file.write(chunk)
                document = await classify_file(file, query)
        return JSONResponse(document, headers=_SECURITY_HEADERS)

    async def handle_predict_batch(request: Request) -> Response:
        query = _parse_query(request)
        # A batch waits before it is received, because its small files are held in memory.
        async with (
            batch_limiter,
            _receive_form_files(_apply_upload_limits(request), max_batch_size) as uploads,
        ):
            files = [upload.file for upload in uploads]
            results = await anyio.to_thread.run_sync(upload_classifier.classify_files, files, query)
        documents = [
            {"error": result.detail} if isinstance(result, HTTPException) else result for result in results
        ]
        return JSONResponse(documents, headers=_SECURITY_HEADERS)

    async def handle_health(_: Request) -> Response:
        limits = {"max_bytes": MAX_UPLOAD_BYTES, "max_pixels": MAX_UPLOAD_PIXELS}
        return JSONResponse(
            {"status": "ok", "task": classifier.task.kind, "classes": len(display_name_by_class), **limits}
        )

    async def handle_model(_: Request) -> Response:
        document = {
            "name": escape_path(classifier.directory.resolve().name),
            "about": classifier.about,
            "task": classifier.task.kind,
            "classes": [{"label": label, "name": name} for label, name in display_name_by_class.items()],
            "promise": classifier.promise and asdict(classifier.promise),
            "promised": describe_abstention_threshold(classifier.promise) if classifier.promise else [],
            "suffixes": IMAGE_EXTENSIONS,
            "max_bytes": MAX_UPLOAD_BYTES,
            "batch_size": batch_size,
        }
        return JSONResponse(document, headers=_SECURITY_HEADERS)

    routes = [
        Route("/predict", handle_predict, methods=["POST"], name="predict"),
        Route("/predict-batch", handle_predict_batch, methods=["POST"], name="predict_batch"),
        Route("/model", handle_model, name="describe"),
        Route("/health", handle_health, name="health"),
        *build_static_routes(_STATIC_DIRECTORY, _SECURITY_HEADERS),
    ]
    return Starlette(
        routes=routes,
        middleware=[create_host_middleware(hosts)],
        exception_handlers=dict.fromkeys(
            (HTTPException, ClientDisconnect, CocktailError, Exception), _handle_error
        ),
    )


@asynccontextmanager
async def _receive_form_files(request: Request, max_file_count: int) -> AsyncIterator[list[UploadFile]]:
    """Yield the files of the form in `request`, of which there is at least one, and then close them."""
    async with request.form(
        max_files=max_file_count, max_fields=20, max_part_size=_MAX_FORM_FIELD_BYTES
    ) as form:
        uploads = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
        if not uploads:
            raise HTTPException(400, "The form has no file. With curl, write -F photo=@FILE.")
        yield uploads


def _parse_query(request: Request) -> Query:
    top_text = request.query_params.get("top", "5")
    if not (top_text.isdecimal() and len(top_text) < 9 and int(top_text)):
        raise HTTPException(400, "top must be an integer, 1 or more.")
    flags = {key: request.query_params.get(key, "0").lower() for key in ("explain", "preview")}
    invalid_keys = [key for key, value in flags.items() if value not in _BOOLEAN_BY_TEXT]
    if invalid_keys:
        raise HTTPException(400, f"{invalid_keys[0]} must be 1 or 0.")
    return Query(int(top_text), **{key: _BOOLEAN_BY_TEXT[value] for key, value in flags.items()})


def _apply_upload_limits(request: Request) -> Request:
    """Return `request` with a body size limit and a timeout. Starlette's error would not state the limit."""
    too_large_error = HTTPException(
        413, f"The upload is larger than the limit of {MAX_UPLOAD_BYTES // 10**6} MB."
    )
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise too_large_error
    received_bytes = 0

    async def receive() -> Message:
        nonlocal received_bytes
        try:
            with anyio.fail_after(_RECEIVE_TIMEOUT_SECONDS):
                message = await request.receive()
        except TimeoutError:
            raise HTTPException(
                408, f"The upload timed out: no data was received for {_RECEIVE_TIMEOUT_SECONDS} seconds."
            ) from None
        received_bytes += len(message.get("body", b""))
        if received_bytes > MAX_UPLOAD_BYTES:
            raise too_large_error
        return message

    return Request(request.scope, receive)


async def _handle_error(_: Request, error: Exception) -> Response:
    """Return `error` as a JSON response. Starlette then re-raises an unexpected one, so that it is logged."""
    if isinstance(error, ClientDisconnect):
        error = HTTPException(400, "The upload was interrupted.")
    elif isinstance(error, CocktailError):  # The first heat map request reloads the model, which can fail.
        error = HTTPException(409, str(error))
    elif not isinstance(error, HTTPException):
        error = HTTPException(500, "Internal server error on this image. See the server's log.")
    return JSONResponse(
        {"error": error.detail}, error.status_code, {**_SECURITY_HEADERS, **(error.headers or {})}
    )
