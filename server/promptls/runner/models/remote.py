"""Streaming a reply from a server, and trying again where that helps."""

import asyncio
import json
import random
import time
from collections.abc import Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING
from urllib.parse import quote

from promptls.model.values import JsonObject
from promptls.runner.environment import Environment
from promptls.runner.models import gemini, responses, server_errors
from promptls.runner.models.choice import Model
from promptls.runner.models.endpoint import Endpoint, endpoint_for, gemini_endpoint
from promptls.runner.models.exchange import (
    MAX_REPLY_CHARACTERS,
    ModelError,
    ModelRequest,
    Progress,
    Reply,
    ReplyCollector,
    StreamError,
    WireFormat,
)
from promptls.runner.remedies import Remedy
from promptls.text.wording import listed

if TYPE_CHECKING:
    import httpx2

_RETRIES = 3
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60
_SILENCE_SECONDS = 120
# A server that sends only keep-alive pings must not hold a run for ever.
_LONGEST_REPLY_SECONDS = 3600
# What an event with no text adds to the size of a reply, so that a stream of them also ends.
_EMPTY_EVENT_SIZE = 16


class RemoteModels:
    """`silence` is how long a server may send nothing. `at_once` limits the requests."""

    def __init__(
        self, environment: Environment, trusted: Sequence[str], silence: float | None, at_once: int
    ) -> None:
        self._environment = environment
        self._trusted = trusted
        self._silence = silence or _SILENCE_SECONDS
        self._longest = silence or _LONGEST_REPLY_SECONDS
        self._client: asyncio.Future[httpx2.AsyncClient] | None = None
        self._slots = asyncio.Semaphore(at_once)

    def load(self) -> "asyncio.Future[httpx2.AsyncClient]":
        """Starts importing the HTTP client, which takes longer than most scripts do."""
        if self._client is None:
            self._client = asyncio.get_running_loop().run_in_executor(None, _new_client)
        return self._client

    async def complete(
        self, prompt: ModelRequest, wire: WireFormat, body: JsonObject, listener: Progress
    ) -> Reply:
        model = prompt.model
        endpoint = endpoint_for(
            model,
            self._environment,
            self._trusted,
            prompt.options.endpoint,
            is_responses=wire is responses.WIRE,
        )
        if wire is gemini.WIRE:
            endpoint = gemini_endpoint(endpoint)
            name = quote(model.name.removeprefix("models/"), safe="")
            wire = wire._replace(path=wire.path.format(model=name))
        attempt = 0
        while True:
            try:
                async with self._slots:
                    reply = await self._attempt(model, wire, endpoint, body, listener)
                self._check_for_keys(reply, endpoint, body, listener)
                return reply
            except server_errors.BlockedByFilter as filtered:
                return Reply(str(filtered), "content_filter")
            except ModelError as fault:
                if fault.retry_after is None:
                    raise
                if attempt == _RETRIES or fault.retry_after > _LONGEST_PAUSE:
                    raise type(fault)(f"{str(fault).rstrip('.')}. Try again later") from None
                pause = fault.retry_after or _FIRST_PAUSE * 2**attempt * random.uniform(0.75, 1)
                listener.progress(f"{str(fault).rstrip('.')}. Trying again in {pause:.1f} s")
                await asyncio.sleep(pause)
                attempt += 1

    async def close(self) -> None:
        if self._client:
            await asyncio.wait([self._client])
            if not self._client.exception():
                await self._client.result().aclose()

    def _check_for_keys(
        self, reply: Reply, endpoint: Endpoint, body: JsonObject, listener: Progress
    ) -> None:
        """Refuses a reply that echoes the API key which was sent with the request.

        A reply is passed to the script and written to files, so the key cannot just be hidden. Two
        cases are allowed. A key that the prompt itself holds is the user's own text, and often a
        placeholder. A key that this server was never sent can only have been guessed, so it is no
        secret.
        """
        keys_in = self._environment.keys_in
        if found := keys_in(_all_text(reply)):
            of_prompt = found & keys_in(json.dumps(body))
            credentials = json.dumps([endpoint.key and endpoint.key.value, dict(endpoint.headers)])
            if echoed := sorted(found & keys_in(credentials) - of_prompt):
                raise ModelError(f"The reply holds the key in {listed(echoed)}, so it is not used")
            if of_prompt:
                names = listed(sorted(of_prompt))
                listener.note(
                    f"The prompt and the reply hold the value of {names}. It is left as it is"
                )

    async def _attempt(
        self,
        model: Model,
        wire: WireFormat,
        endpoint: Endpoint,
        body: JsonObject,
        listener: Progress,
    ) -> Reply:
        await asyncio.wait([self.load()])
        import httpx2

        from promptls.runner.models import transport

        started, loop = time.monotonic(), asyncio.get_running_loop()
        try:
            async with (
                asyncio.timeout(self._longest),
                asyncio.timeout(self._silence) as silence,
                transport.post(self.load().result(), endpoint, wire, body) as response,
            ):
                transport.watch(response, lambda: silence.reschedule(loop.time() + self._silence))
                if not response.is_success:
                    status, said = response.status_code, await transport.error_body(response)
                    raise server_errors.error_for_response(
                        status, said, response.headers, model, endpoint
                    )
                return await _reply_in(response, wire.collector(), listener)
        except transport.NOT_CONNECTED as error:
            raise server_errors.unreachable(model, endpoint, error) from None
        except StreamError as error:
            raise server_errors.error_for_response(
                None, error.args[0], {}, model, endpoint
            ) from None
        except TimeoutError:
            remedy = Remedy(
                "timeout", advice=". If the model is only slow, pass a longer `--timeout`"
            )
            is_silent = time.monotonic() - started < self._longest
            what = f"sent nothing for {self._silence:g}" if is_silent else f"took {self._longest:g}"
            raise ModelError(f"{model} {what} s{remedy.advice}", remedies=[remedy]) from None
        except (httpx2.HTTPError, OSError) as error:  # The client wraps only some faults of TLS.
            raise server_errors.connection_lost(endpoint, error) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = f"it sent no {error}" if isinstance(error, KeyError) else error
            raise ModelError(f"{endpoint.url} does not follow the API: {cause}") from None


def _new_client() -> "httpx2.AsyncClient":
    from promptls.runner.models import transport

    return transport.new_client()


async def _reply_in(
    response: "httpx2.Response", collector: ReplyCollector, listener: Progress
) -> Reply:
    from promptls.runner.models import transport

    if (message := await transport.unstreamed(response)) is not None:
        text = collector.add_whole(message)
        _check_size(len(text))
        listener.text(text)
    else:
        size = 0
        async with aclosing(transport.events(response)) as events:
            async for event in events:
                piece = collector.add(event)
                size += len(piece) or _EMPTY_EVENT_SIZE
                _check_size(size)
                if piece:
                    listener.text(piece)
    reply = collector.reply()
    _check_size(len(_all_text(reply)))
    return reply


def _all_text(reply: Reply) -> str:
    return reply.text + "".join(call.name + call.arguments for call in reply.tool_calls)


def _check_size(characters: int) -> None:
    if characters > MAX_REPLY_CHARACTERS:
        raise ModelError(f"The reply passed {MAX_REPLY_CHARACTERS:,} characters")
