"""Who may call the server, and how much it takes on. All of it comes before a body is parsed."""

import asyncio
import ipaddress
import logging
import secrets
import traceback
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from entails.server.metrics import Metrics

_OPEN = {"/", "/health", "/ping", "/metrics", "/openapi.json"}
_BODIES_AT_ONCE = 4
_SLOWEST_BODY = 60  # Seconds.


@dataclass(frozen=True)
class Policy:
    api_key: str | None = None
    hosts: tuple[str, ...] = ()
    max_body: int = 16_000_000
    max_batch: int = 32
    max_queue: int = 128


def refusal(status: int, kind: str, message: str) -> JSONResponse:
    """An error in the shape of Text Embeddings Inference."""
    content = {"error": message.encode(errors="replace").decode(), "error_type": kind}
    return JSONResponse(content, status, {"Retry-After": "1"} if status == 429 else None)


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy, metrics: Metrics) -> None:
        self.app, self.policy, self.metrics = app, policy, metrics
        self.requests = self.held = 0

    def _forbidden(self, scope: Scope, headers: Headers) -> Response | None:
        key, host = self.policy.api_key, headers.get("host", "")
        try:
            name, origin = urlsplit(f"//{host}").hostname or "", urlsplit(headers.get("origin", ""))
        except ValueError:
            return refusal(403, "Forbidden", "The Host or Origin header is malformed.")
        is_open = scope["method"] in ("GET", "HEAD") and scope["path"] in _OPEN
        if key:  # Another site's page does not have the key.
            scheme, _, given = headers.get("authorization", "").partition(" ")
            valid = scheme.lower() == "bearer" and secrets.compare_digest(
                given.encode("latin-1"), key.encode()
            )
            return (
                None
                if valid or is_open
                else Response(status_code=401, headers={"WWW-Authenticate": "Bearer"})
            )
        # A site can point its own name at this machine, so only known names are served.
        if not (_is_address(name) or name in ("localhost", *map(str.lower, self.policy.hosts))):
            return refusal(
                403, "Forbidden", "This host name is not served. Add it with --allow-host."
            )
        if "origin" in headers and origin.netloc.lower() != host.lower():
            return refusal(403, "Forbidden", "Requests from another site's page are refused.")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        refused = self._forbidden(scope, headers)
        if not refused and scope["method"] == "POST":
            refused = await self._admit(scope, receive, send, int(headers.get("content-length", 0)))
            if refused:
                self.metrics.failed("overloaded" if refused.status_code == 429 else "validation")
        elif not refused:
            await self.app(scope, receive, send)
        if refused:
            await refused(scope, receive, send)

    async def _admit(
        self, scope: Scope, receive: Receive, send: Send, declared: int
    ) -> Response | None:
        limit = self.policy.max_body
        too_large = f"The request is larger than {limit:,} bytes. Send less, or raise --max-body."
        overloaded = "The server is overloaded. Try again shortly."
        if declared > limit:
            return refusal(413, "Validation", too_large)
        if self.requests >= self.policy.max_queue:
            return refusal(429, "Overloaded", overloaded)
        body = bytearray()
        self.requests += 1
        try:
            async with asyncio.timeout(_SLOWEST_BODY):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    self.held += len(message.get("body", b""))
                    if len(body) > limit:
                        return refusal(413, "Validation", too_large)
                    if self.held > _BODIES_AT_ONCE * max(limit, 1 << 20) and len(body) > 1 << 16:
                        return refusal(429, "Overloaded", overloaded)
                    if not message.get("more_body"):
                        break
                else:
                    return None
            return await self._serve(scope, bytes(body), receive, send)
        except TimeoutError:
            return refusal(
                408, "Validation", f"The body took more than {_SLOWEST_BODY} s to arrive."
            )
        finally:
            self.requests -= 1
            self.held -= len(body)

    async def _serve(
        self, scope: Scope, body: bytes, receive: Receive, send: Send
    ) -> Response | None:
        """Run the request, and drop its work if the client leaves."""

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        work = asyncio.ensure_future(self.app(scope, replay, send))
        gone = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        finally:
            gone.cancel()
            work.cancel()
        if work.done() and (error := work.exception()):
            # An exception's own message may quote the user's text, so only its place is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("entails").error("%s\n%s", type(error).__name__, place)
        return None
