"""Whether a schema is sent strictly, which each major version of `ai` decides in its own way."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from promptls.frameworks.bodies import one_of_requests
from promptls.frameworks.call import LibraryCall
from promptls.frameworks.npm_packages import release_of_package
from promptls.frameworks.vercel.models import VercelModel, api_of, models_of
from promptls.languages.expression import Expression
from promptls.model.request import OTHER_PROVIDER, Delivery, Request
from promptls.schemas.api_call import Found

_STRICT_OPTION = "strictJsonSchema"
_OPENAI_KEYS = ("azure", "openai")
_FIRST_TO_KNOW_GPT_5 = (1, 3, 24)  # Of `@ai-sdk/openai`.


class Strictness(NamedTuple):
    # How the schema may be sent. There are several if the code does not decide it.
    deliveries: tuple[Delivery, ...]
    # The option to which the user should give a constant value.
    option: str

    @classmethod
    def by_flag(cls, flag: bool | None, if_not_strict: Delivery, option: str) -> "Strictness":
        """Strict if `flag` is true, `if_not_strict` if it is false, and either if it is unknown."""
        both = (Delivery.STRICT, if_not_strict)
        return cls(both if flag is None else both[:1] if flag else both[1:], option)

    def requests(self, read: Callable[[Delivery], Iterable[Request]]) -> Found:
        """Reads the requests for each delivery, and makes all but the first delivery a guess."""
        advice = f"If it is sent strictly, give `{self.option}` a constant value"
        for possible in zip(*map(read, self.deliveries), strict=True):
            yield one_of_requests(possible, advice)


def major_version(call: LibraryCall) -> int:
    return release_of_package(call.callee, "ai")[0]


def of_response(call: LibraryCall, options: Expression | None) -> Strictness:
    major, model = major_version(call), options and options.member("model")
    if major < 5:
        mode = options and options.member("mode")
        is_object_call = call.name.endswith("Object")
        return _in_version_4(call, options, (mode and mode.text()) if is_object_call else "json")
    api = api_of(call, model)
    if api.provider == "gemini" and _is_off(options, ("google",), "structuredOutputs"):
        return Strictness((Delivery.NONE,), "")
    if api.provider in ("anthropic", "gemini", "bedrock", OTHER_PROVIDER):
        return Strictness((Delivery.STRICT,), "")
    if (
        major == 5
        and not api.is_responses_api
        and _is_off(options, ("openai",), "structuredOutputs")
    ):
        return Strictness((Delivery.NONE,), "")
    flag = provider_flag(options, _STRICT_OPTION, default=major >= 6)
    return Strictness.by_flag(flag, Delivery.LOOSE, _STRICT_OPTION)


def of_tool(call: LibraryCall, options: Expression | None, tool: Expression) -> Strictness:
    major = major_version(call)
    if major < 5:
        return _in_version_4(call, options, "tool")
    if major >= 6:
        flag = tool.member("strict")
        return Strictness.by_flag(flag.flag() if flag else False, Delivery.GUIDANCE, "strict")
    provider = api_of(call, options and options.member("model")).provider or "openai"
    flag = _provider_option(options, _OPENAI_KEYS, _STRICT_OPTION)
    is_strict = flag.flag() if flag and provider.startswith(_OPENAI_KEYS) else False
    return Strictness.by_flag(is_strict, Delivery.GUIDANCE, _STRICT_OPTION)


def provider_flag(options: Expression | None, name: str, default: bool) -> bool | None:
    """One of OpenAI's `providerOptions`, or None if it is not known."""
    if flag := _provider_option(options, _OPENAI_KEYS, name):
        return flag.flag()
    if flag := _set_by_middleware(options and options.member("model"), name):
        return flag.flag()
    given = options and options.member("providerOptions")
    holders = (given or options, *(given and given.member(each) for each in _OPENAI_KEYS))
    return None if any(each and each.has_unknown_members for each in holders) else default


def _set_by_middleware(model: Expression | None, name: str) -> Expression | None:
    """In `wrapLanguageModel({ middleware: defaultSettingsMiddleware({ settings }) })`."""
    for given in _first_arguments(model, "wrapLanguageModel"):
        middleware = given.member("middleware")
        for each in middleware.items() if middleware and middleware.is_list else [middleware]:
            for defaults in _first_arguments(each, "defaultSettingsMiddleware"):
                if flag := _provider_option(defaults.member("settings"), _OPENAI_KEYS, name):
                    return flag
    return None


def _first_arguments(value: Expression | None, function: str) -> list[Expression]:
    calls = (e.arguments for e in (value.chains() if value else ()) if e.name == function)
    return [given for each in calls if each and (given := each.get(0))]


def _provider_option(
    options: Expression | None, providers: Iterable[str], name: str
) -> Expression | None:
    paths = (f"providerOptions.{each}.{name}" for each in providers)
    return next(filter(None, map(options.at, paths)), None) if options else None


def _is_off(options: Expression | None, providers: Iterable[str], name: str) -> bool:
    flag = _provider_option(options, providers, name)
    return flag is not None and flag.flag() is False


def _in_version_4(call: LibraryCall, options: Expression | None, mode: str | None) -> Strictness:
    """In version 4 the model decides. `mode` is `tool`, `json`, or else the model's default."""
    models = models_of(call, options and options.member("model"))
    found = {each for model in models for each in _by_model(call, options, model, mode)}
    return Strictness(tuple(each for each in Delivery if each in found), "structuredOutputs")


def _by_model(
    call: LibraryCall, options: Expression | None, model: VercelModel, mode: str | None
) -> tuple[Delivery, ...]:
    setting = model.settings and model.settings.member("structuredOutputs")
    if_not_strict = Delivery.PROMPT if mode == "json" else Delivery.GUIDANCE
    if model.api.provider == "gemini" and mode != "tool":
        flag, if_not_strict = setting.flag() if setting else True, Delivery.PROMPT
    elif model.package not in ("@ai-sdk/openai", "@ai-sdk/azure"):
        flag, if_not_strict = False, Delivery.GUIDANCE if mode == "tool" else Delivery.LOOSE
    elif model.api.is_responses_api:
        flag = provider_flag(options, "strictSchemas", default=True)
        if_not_strict = Delivery.GUIDANCE if mode == "tool" else Delivery.LOOSE
    elif setting:
        flag = setting.flag()
    elif model.api.model is None or (model.settings and model.settings.has_unknown_members):
        flag = None
    else:
        knows_gpt_5 = release_of_package(call.callee, model.package) >= _FIRST_TO_KNOW_GPT_5
        flag = model.api.model.startswith(("o", "gpt-5") if knows_gpt_5 else "o")
    return Strictness.by_flag(flag, if_not_strict, "").deliveries
