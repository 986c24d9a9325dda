"""What a server's error means, and what to do about it."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress

from promptls.model.values import Json, JsonObject
from promptls.runner.models.choice import Model
from promptls.runner.models.endpoint import Endpoint
from promptls.runner.models.exchange import (
    CHAT_COMPLETIONS,
    ModelError,
    RefusedFeature,
    RequestRejected,
    ServerUnreachable,
)
from promptls.runner.remedies import Remedy, choose_model
from promptls.runner.source import SetupError
from promptls.text.wording import code

_OUT_OF_CREDIT = r"insufficient_quota|credit.balance|spend_limit"
_FILTERED = r"content_filter|content_policy_violation|ResponsibleAIPolicyViolation"
_TOO_LONG = r"context_length_exceeded|exceed_context_size|prompt is too long"
_LONGEST_QUOTE = 500


class BlockedByFilter(Exception):
    """A content filter stopped the prompt. Its message is the provider's."""


def error_for_response(
    status: int | None, body: Json, headers: Mapping[str, str], model: Model, endpoint: Endpoint
) -> Exception:
    """`status` is None for an error that arrives within a stream."""
    error = _error_in(body)
    server_text = " ".join(str(error.get("message") or body or "").split())[:_LONGEST_QUOTE]
    quote = f". It said: {server_text}" if server_text else ""
    title, details = model.provider.title, str(error)
    if re.search(_OUT_OF_CREDIT, details):
        message = f"The {title} account is out of credit. Add some, or use another{quote}"
        return SetupError(message, remedies=[choose_model()])
    if re.search(_FILTERED, details):
        return BlockedByFilter(server_text)
    if re.search(_TOO_LONG, details):
        return ModelError(f"The prompt is too long for {model}. Send less{quote}")
    if status in (401, 403) or (status == 400 and re.search(r"(?i)valid API.key|API_KEY", details)):
        set_key = Remedy("set_key", endpoint.key.name if endpoint.key else model.provider.keys[0])
        return SetupError(_bad_key(model, endpoint) + quote, remedies=[set_key])
    if status in (400, 404) and (feature := _refused_feature(error, server_text)):
        can_stop = feature == CHAT_COMPLETIONS and "reasoning" in server_text
        advice = f". Try the model `{model._replace(effort='none')}`" if can_stop else ""
        message = f"{title} rejected the request with HTTP {status}{advice}{quote}"
        return RefusedFeature(message, feature, [choose_model()] if can_stop else [])
    if status == 404 or error.get("code") == "model_not_found":
        return _missing_model(model, endpoint, quote)
    if status and 300 <= status < 400:
        return SetupError(
            f"{endpoint.url} redirects to {code(headers.get('location', ''))}. A key is never sent"
            f" on, so set {model.provider.bases[0]} to the final address"
        )
    if status == 429:
        return ModelError(f"{title}'s rate limit was reached{quote}", _delay(headers, details))
    if status is None or status in (408, 409) or status >= 500:
        how = f"with HTTP {status}" if status else "in the middle of the reply"
        return ModelError(f"{title} failed {how}{quote}", _delay(headers, details))
    kind = RequestRejected if status in (400, 422) else ModelError
    return kind(f"{title} rejected the request with HTTP {status}{quote}")


def unreachable(model: Model, endpoint: Endpoint, cause: Exception) -> Exception:
    """For a connection that could not be made."""
    server_text = f"{endpoint.url} could not be reached: {str(cause) or repr(cause)}"
    if "CERTIFICATE_VERIFY_FAILED" in server_text:
        advice = "If your network has its own authority, name its certificates in SSL_CERT_FILE"
        return ServerUnreachable(f"{server_text}. {advice}")
    if model.provider.name == "ollama":
        advice = "Start it with `ollama serve`, or set OLLAMA_HOST"
        return SetupError(f"Ollama does not answer at {endpoint.url}. {advice}")
    return ServerUnreachable(server_text, retry_after=0)


def connection_lost(endpoint: Endpoint, cause: Exception) -> ModelError:
    server_text = f"The connection to {endpoint.url} broke: {str(cause) or repr(cause)}"
    return ModelError(server_text, retry_after=0)


def _error_in(body: Json) -> JsonObject:
    if isinstance(body, list) and body:  # Google wraps its error in an array.
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}


def _refused_feature(error: JsonObject, server_text: str) -> str | None:
    """What the model does not support at all, as opposed to a value that is out of range."""
    if "v1/responses" in server_text:
        return CHAT_COMPLETIONS
    if error.get("code") in ("unsupported_parameter", "unsupported_value"):
        return str(error.get("param"))
    google_match = re.search(r'Unknown name "(\w+)"', server_text)
    # A name within a schema comes with its place, as in `… "const" at 'generation_config.…'`.
    return google_match[1] if google_match and not re.search(r"\" at '\w", server_text) else None


def _bad_key(model: Model, endpoint: Endpoint) -> str:
    key, provider = endpoint.key, model.provider
    if key is None:
        return f"{endpoint.url} wants a key. Set {provider.keys[0]}"
    return (
        f"{provider.title} refused the key in {key.name}, from {key.origin}. Check that it is"
        f" current and may use {code(model.name)}"
    )


def _missing_model(model: Model, endpoint: Endpoint, quote: str) -> SetupError:
    advice, flag = "Check its name and the address, or choose another", " with `--model`"
    if model.provider.name == "ollama":
        advice, flag = f"Get it with {code(f'ollama pull {model.name}')}", ""
    elif model.provider.name == "azure":
        advice, flag = "Name one of your deployments", ", as in `--model azure:DEPLOYMENT`"
    message = f"The model {code(model.name)} was not found at {endpoint.url}. {advice}{flag}{quote}"
    return SetupError(message, remedies=[choose_model(flag)])


def _delay(headers: Mapping[str, str], details: str) -> float:
    from email.utils import mktime_tz, parsedate_tz  # Slow to import.

    number = r"\d+(?:\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, seconds := headers.get("retry-after", "")):
        return float(seconds)
    if date := parsedate_tz(seconds):
        with suppress(ValueError, OverflowError):
            return max(0, mktime_tz(date) - time.time())
    google_match = re.search(rf"retryDelay\W+({number})s", details)
    return float(google_match[1]) if google_match else 0
