"""One HTTP request to a model's server, and the JSON events of its answer.

The providers' SDKs are not used: each takes most of a second and 25 MB to import, and a request's
body is built without them. Tests compare the headers with theirs.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, suppress

import httpx2

from promptls import __version__
from promptls.model.values import Json, JsonObject
from promptls.runner.models.endpoint import Endpoint
from promptls.runner.models.exchange import (
    MAX_REPLY_CHARACTERS,
    ModelError,
    StreamError,
    WireFormat,
)
from promptls.runner.source import SetupError

NOT_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL)
_CONNECT_SECONDS = 10
_DRAIN_SECONDS = 0.2
_ANTHROPIC_VERSION = "2026-10-21"  # That of the `anthropic` package, read on 2027-01-02.
_EVENT_STREAM = "text/event-stream"
# JSON may spell one character in twelve bytes, and a stream wraps every few in an event.
_MOST_BYTES = 16 * MAX_REPLY_CHARACTERS
_MOST_STREAMED_BYTES = 128 * MAX_REPLY_CHARACTERS


def new_client() -> httpx2.AsyncClient:
    """Raises SetupError if a variable names a proxy or certificates that cannot be used."""
    try:
        return httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
            # A redirect would carry `api-key` and custom headers to another host.
            follow_redirects=False,
        )
    except ImportError:
        raise SetupError("A SOCKS proxy needs the package `socksio`. Install it") from None
    except (ValueError, httpx2.InvalidURL):  # The error would quote the proxy's password.
        names = "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY"
        raise SetupError(f"{names} holds an address that cannot be used") from None
    except OSError as error:
        raise SetupError(f"The certificates in SSL_CERT_FILE cannot be read: {error}") from None


def post(
    client: httpx2.AsyncClient, endpoint: Endpoint, wire: WireFormat, body: JsonObject
) -> AbstractAsyncContextManager[httpx2.Response]:
    headers = httpx2.Headers({"Accept": "application/json", **_credentials(endpoint, wire)})
    headers["User-Agent"] = f"promptls/{__version__}"
    headers.update(endpoint.headers)
    url = endpoint.url + wire.path
    return client.stream("POST", url, params=dict(endpoint.query), headers=headers, json=body)


def _credentials(endpoint: Endpoint, wire: WireFormat) -> dict[str, str]:
    key = endpoint.key.value if endpoint.key else "none"
    if wire.maker == "google":
        return {"x-goog-api-key": key}
    version = {"anthropic-version": _ANTHROPIC_VERSION} if wire.maker == "anthropic" else {}
    return {"Authorization": f"Bearer {key}", **version}


def watch(response: httpx2.Response, on_bytes: Callable[[], None]) -> None:
    """Limits the body's size, and calls `on_bytes` whenever any arrive, even a keep-alive ping."""
    assert isinstance(response.stream, httpx2.AsyncByteStream), "the client is asynchronous"
    limit = _MOST_STREAMED_BYTES if _is_stream(response) else _MOST_BYTES
    response.stream = _WatchedBody(response.stream, on_bytes, limit)


async def error_body(response: httpx2.Response) -> Json:
    with suppress(httpx2.HTTPError):  # The status says enough.
        await response.aread()
        with suppress(ValueError, RecursionError):
            return response.json()
        return response.text.strip()
    return None


async def unstreamed(response: httpx2.Response) -> JsonObject | None:
    """Some gateways answer in one piece, and some call their stream by another type."""
    if _is_stream(response):
        return None
    content = (await response.aread()).lstrip()
    if content.startswith(b"<"):
        raise ValueError("it sent a web page")
    return _checked(json.loads(content)) if content.startswith(b"{") else None


async def events(response: httpx2.Response) -> AsyncGenerator[JsonObject, None]:
    response.headers["content-type"] = _EVENT_STREAM  # Whatever it was called, it is read as one.
    stream = aiter(httpx2.EventSource(response, max_event_size=_MOST_BYTES))
    async for event in stream:
        if event.data.startswith("[DONE]"):
            break
        if event.data and event.event != "ping":
            yield _checked(json.loads(event.data))
    # Only a connection that was read to its end can be used again.
    with suppress(TimeoutError, httpx2.HTTPError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            async for _ in stream:
                pass


def _is_stream(response: httpx2.Response) -> bool:
    return "event-stream" in response.headers.get("content-type", "")


def _checked(message: JsonObject) -> JsonObject:
    if message.get("error"):
        raise StreamError(message)
    return message


class _WatchedBody(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream, on_bytes: Callable[[], None], limit: int):
        self._body = body
        self._on_bytes = on_bytes
        self._limit = limit

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._body:
            size += len(chunk)
            if size > self._limit:
                raise ModelError(f"The response passed {self._limit:,} bytes")
            self._on_bytes()
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()
