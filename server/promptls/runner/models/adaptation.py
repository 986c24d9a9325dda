"""Fitting a request to its model: which API to use, and which options to leave out."""

from collections.abc import Collection
from typing import NamedTuple

from promptls.model.values import JsonObject
from promptls.providers.models import Family
from promptls.providers.table import STREAM_WITH_SCHEMA, family_of, maker_of, refused_by
from promptls.runner.models import anthropic_messages, chat_completions, gemini, responses
from promptls.runner.models.address import Address
from promptls.runner.models.choice import Model
from promptls.runner.models.exchange import CHAT_COMPLETIONS, ModelRequest, WireFormat
from promptls.text.wording import code, listed

# Maps an option's name in Chat Completions to its name in a script.
_OPTIONS = {"temperature": "temperature", "top_p": "topP", "seed": "seed"}
_REFUSED_WHILE_REASONING = ("temperature", "top_p", "presence_penalty", "frequency_penalty")


class AdaptedRequest(NamedTuple):
    prompt: ModelRequest
    wire: WireFormat
    # What the user should know of the changes.
    notes: list[str]


def _usual_wire(model: Model) -> WireFormat:
    return anthropic_messages.WIRE if model.provider.name == "anthropic" else chat_completions.WIRE


def adapt(
    prompt: ModelRequest, address: Address | None, already_refused: Collection[str]
) -> AdaptedRequest:
    """`already_refused` is what the server has already refused for this model in this run."""
    model, notes = prompt.model, []
    family = Family() if model.is_local else family_of(model.name)
    is_anthropic = model.provider.name == "anthropic"
    if prompt.effort == "none" and (family.reasons == "always" or is_anthropic):
        why = "takes no such effort" if is_anthropic else "always reasons"
        notes.append(f"{model.name} {why}: the effort `none` is left out")
        options = prompt.options._replace(effort=None)
        prompt = prompt._replace(model=model._replace(effort=None), options=options)
    wire = _wire(prompt, family, address, already_refused)

    refused = refused_by(model.provider, address.host if address else "")
    if wire is not chat_completions.WIRE:
        refused |= {"seed", *prompt.options.openai_extra}
    if _reasons(prompt, family):
        prompt, names = _without(prompt, _REFUSED_WHILE_REASONING)
        if names:
            can_stop = family.reasons != "always"
            advice = f". To keep it, use `{model._replace(effort='none')}`" if can_stop else ""
            notes.append(f"{model.name} takes no {names} while it reasons: left out{advice}")
    of_model = {*already_refused, *(_refused_sampling(prompt, family) if is_anthropic else ())}
    for who, options_refused in ((model.provider.title, refused), (model.name, of_model)):
        prompt, names = _without(prompt, options_refused)
        if names:
            notes.append(f"{who} takes no {names}: left out")

    is_forced = prompt.tools and prompt.options.tool_choice not in (None, "auto", "none")
    if is_forced and (family.refuses_forced_tool or "tool_choice" in already_refused):
        notes.append(f"{model.name} cannot be made to call a tool: `toolChoice` is left out")
        prompt = prompt._replace(options=prompt.options._replace(tool_choice=None))
    if STREAM_WITH_SCHEMA in refused and (prompt.response or prompt.is_json_object):
        prompt = prompt._replace(is_streamed=False)
    prompt = prompt._replace(max_tokens_key=_max_tokens_key(model, already_refused))
    notes += _deployment_notes(model, address)
    return AdaptedRequest(_with_user_message(prompt), wire, notes)


def _wire(
    prompt: ModelRequest, family: Family, address: Address | None, already_refused: Collection[str]
) -> WireFormat:
    usual = _usual_wire(prompt.model)
    if api := prompt.options.api:
        return {"usual": usual, "responses": responses.WIRE, "gemini": gemini.WIRE}[api]
    needs_responses = CHAT_COMPLETIONS in already_refused or _needs_responses(prompt, family)
    return responses.WIRE if needs_responses and _serves_responses(prompt.model, address) else usual


def _refused_sampling(prompt: ModelRequest, family: Family) -> tuple[str, ...]:
    if family.sampling == "either" and prompt.options.temperature is not None:
        return ("top_p",)
    return ("temperature", "top_p") if family.sampling == "neither" else ()


def _max_tokens_key(model: Model, already_refused: Collection[str]) -> str:
    """OpenAI's reasoning models refuse the old name, and other servers may ignore the new one."""
    name, old, new = model.provider.name, "max_tokens", "max_completion_tokens"
    is_openai_model = name in ("openai", "azure_ai_inference") and maker_of(model.name) == "openai"
    if name == "azure" or is_openai_model:
        return old if new in already_refused else new
    return new if old in already_refused else old


def _reasons(prompt: ModelRequest, family: Family) -> bool:
    if prompt.effort is None:
        return family.reasons in ("by default", "always")
    return prompt.effort != "none" and family.reasons != "never"


def _needs_responses(prompt: ModelRequest, family: Family) -> bool:
    if family.needs_responses == "for tools while reasoning" and prompt.tools:
        return _reasons(prompt, family)
    # OpenAI's Chat Completions API refuses the effort `max` for every model.
    return family.needs_responses == "always" or prompt.effort == "max"


def _serves_responses(model: Model, address: Address | None) -> bool:
    """Other servers copy Chat Completions, and seldom more."""
    name = model.provider.name
    if name not in ("openai", "azure", "azure_ai_inference"):
        return False
    if address is None:  # A dry run needs no endpoint.
        return name == "azure"
    is_v1 = name == "azure" or "v1" in address.path.split("/")
    return is_v1 and address.is_official(model.provider)


def _without(prompt: ModelRequest, refused: Collection[str]) -> tuple[ModelRequest, str]:
    """Removes the refused options. Also returns the names of those that were set, in words."""
    options = prompt.options
    own = [key for key in _OPTIONS if key in refused and getattr(options, key) is not None]
    extra = {key: value for key, value in options.openai_extra.items() if key not in refused}
    names = [*map(_OPTIONS.__getitem__, own), *(k for k in options.openai_extra if k in refused)]
    cleared: JsonObject = dict.fromkeys(own)
    options = options._replace(openai_extra=extra, **cleared)
    return prompt._replace(options=options), listed([*map(code, names)], "or") if names else ""


def _with_user_message(prompt: ModelRequest) -> ModelRequest:
    """A Prompty file with no roles is all system text, which these providers refuse on its own."""
    first, *later = prompt.messages
    has_user = any(message.role == "user" for message in prompt.messages)
    if (
        has_user
        or first.role != "system"
        or prompt.model.provider.name not in ("anthropic", "google")
    ):
        return prompt
    return prompt._replace(messages=[first._replace(role="user"), *later])


def _deployment_notes(model: Model, address: Address | None) -> list[str]:
    deployment = address and address.deployment
    if model.provider.name != "azure" or deployment in (None, model.name):
        return []
    return [
        f"The deployment {code(model.name)} is used, not the endpoint's {code(str(deployment))}"
    ]
