"""The options of `script()`, of `runPrompt` and of a prompt's parts."""

from collections.abc import Collection, Iterable, Iterator

from promptls.runner.conversation import ModelOptions
from promptls.runner.sandbox.fields import Fields
from promptls.text.wording import closest, code

# Options that change what the model is sent or can do, so that passing over them would mislead.
_UNSUPPORTED = (
    *("tools", "mcpServers", "mcpAgentServers", "flexTokens", "choices", "logprobs", "topLogprobs"),
    *("query", "crop", "rotate", "flip", "tiled", "intent", "variant", "detectPromptInjection"),
)
# `detectPromptInjection: "available"` asks for it only where there is a service.
_OFF: tuple[object, ...] = (None, False, "", [], {}, "available")
_ALIAS_OPTIONS = {"smallModel": "small", "visionModel": "vision"}
# GenAIScript's options for `script()` and `runPrompt`, whether or not they have an effect here.
_KNOWN = frozenset(
    {"responseType", "responseSchema", "responseFormat", "maxDataRepairs", "throwOnError"}
    | {"model", "provider", "modelAliases", *_ALIAS_OPTIONS, "modelConcurrency", "testModels"}
    | {"temperature", "topP", "maxTokens", "seed", "reasoningEffort", "toolChoice", "maxToolCalls"}
    | {"parameters", "vars", "files", "accept", "system", "fenceFormat", "lineNumbers", "label"}
    | {"title", "description", "group", "tests", "cache", "systemSafety", "secrets", "unlisted"}
    | {"applyEdits", *_UNSUPPORTED}
)


def misspellings(names: Iterable[str], known: Collection[str] = _KNOWN) -> Iterator[str]:
    """A warning for each name that is not known, but is very like one that is."""
    for name in names:
        if name not in known and (meant := closest(name, known, similarity=0.8)):
            yield f"{code(name)} is not known. Did you mean {code(meant)}?"


def first_unsupported(options: Fields) -> str | None:
    return next((key for key in _UNSUPPORTED if options.get(key) not in _OFF), None)


def model_options(own: Fields, script: Fields) -> ModelOptions:
    """`own` holds one conversation's options. For the main conversation it is `script`."""
    aliases = script.text_map("modelAliases")
    aliases |= {alias: script.text(key) for key, alias in _ALIAS_OPTIONS.items() if script.get(key)}
    choice = own.get("toolChoice")
    return ModelOptions(
        model=script.text("model", "") or None,
        own_model=None if own is script else own.text("model", "") or None,
        provider=own.text("provider", script.text("provider", "")) or None,
        aliases=aliases,
        temperature=own.number("temperature"),
        top_p=own.number("topP"),
        max_tokens=own.count("maxTokens"),
        seed=own.count("seed"),
        tool_choice=(
            own.inner("toolChoice").text("name")
            if isinstance(choice, dict)
            else own.text("toolChoice", "") or None
        ),
        max_tool_calls=own.with_defaults(script.value).count("maxToolCalls"),
        max_repairs=own.with_defaults(script.value).count("maxDataRepairs"),
        effort=own.text("reasoningEffort", "") or None,
    )
