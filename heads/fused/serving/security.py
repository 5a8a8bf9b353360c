"""Protections that the model server and the labelling page share. Needs the `serve` extra."""

from collections.abc import Sequence

import anyio
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from featurestore.base.cores import count_usable_cores

_MAX_CONCURRENT_DECODES = 4


def build_security_headers(image_sources: str) -> dict[str, str]:
    """Return response headers that forbid framing, MIME sniffing and resources of other origins.

    Args:
        image_sources: The sources that images may be loaded from, as the `img-src` directive lists them.
    """
    return {
        "Content-Security-Policy": f"default-src 'self'; img-src {image_sources}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
    }


def create_host_middleware(allowed_hosts: Sequence[str]) -> Middleware:
    """Return a middleware that responds with 400 unless the Host header is in `allowed_hosts`."""
    return Middleware(TrustedHostMiddleware, allowed_hosts=allowed_hosts, www_redirect=False)


def create_decode_limiter() -> anyio.CapacityLimiter:
    """Return a limiter for the threads that decode images, which bounds the number of images in memory."""
    return anyio.CapacityLimiter(min(count_usable_cores(), _MAX_CONCURRENT_DECODES))
