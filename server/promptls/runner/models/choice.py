"""From flags, options, variables and aliases to one model of one provider."""

from typing import NamedTuple

from promptls.analysis import Settings
from promptls.providers.models import ALIASES, EFFORTS
from promptls.providers.table import SERVICES, Service, provider_of
from promptls.runner.conversation import ModelOptions
from promptls.runner.environment import Environment
from promptls.runner.models.address import known_address
from promptls.runner.remedies import Remedy, choose_model
from promptls.runner.source import SetupError
from promptls.text.wording import closest, code, listed

_WAYS_TO_A_MODEL = """. Any one of these will do:
  - With no key: pass `--model local`, which needs the extra `local` and downloads 700 MB once
  - With Ollama running: pass `--model ollama:NAME`
  - Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, in the environment or in `.env`
  - Set AZURE_OPENAI_API_ENDPOINT and AZURE_OPENAI_API_KEY, and pass `--model azure:DEPLOYMENT`
`--dry-run` and `--replay` need no model"""


class Model(NamedTuple):
    provider: Service
    name: str
    # How hard a reasoning model should think, from an id such as `openai:gpt-6-sol:high`.
    effort: str | None = None

    @property
    def is_local(self) -> bool:
        """Whether Ollama or the embedded runtime serves it. Its name may then be anything."""
        return self.provider.name in ("ollama", "local")

    def __str__(self) -> str:
        return ":".join(filter(None, (self.provider.name, self.name, self.effort)))


class ModelChooser(NamedTuple):
    environment: Environment
    settings: Settings
    # The value of `--model`.
    flag: str | None = None
    # Whether a request will be sent. If not, a provider that is not set up will do.
    is_live: bool = True

    def choose(self, options: ModelOptions) -> Model:
        return self._parse(self.name_for(options), options)

    def name_for(self, options: ModelOptions) -> str:
        """The model's id, after following the user's aliases. It may be a built-in alias."""
        name = options.own_model or self.flag or options.model or "large"
        followed = set()
        while name not in followed:
            followed.add(name)
            if meaning := self._alias_target(name, options):
                name = meaning
            elif name in ALIASES and (default := self._default(name, options)) not in followed:
                name = default or name
        return name

    def _alias_target(self, alias: str, options: ModelOptions) -> str | None:
        """The id that the user or the script has given to an alias."""
        names = [f"GENAISCRIPT_MODEL_{alias.upper()}", f"GENAISCRIPT_DEFAULT_{alias.upper()}_MODEL"]
        if alias == "large":
            if self.flag and self.flag != alias:
                return self.flag
            names.append("GENAISCRIPT_DEFAULT_MODEL")
        variable = self.environment.find(*names)
        return options.aliases.get(alias) or (variable.value if variable else None)

    def _default(self, alias: str, options: ModelOptions) -> str | None:
        """An alias with no model falls back to a broader one, as `small` does to `large`."""
        broader = ALIASES[alias]
        while broader and not self._alias_target(broader, options):
            broader = ALIASES[broader]
        if broader:
            return broader
        return None if options.provider and not self.flag else self.settings.model

    def _parse(self, name: str, options: ModelOptions) -> Model:
        prefix, colon, model = name.partition(":")
        if colon or prefix in SERVICES:
            # A name after a provider is never an alias: a deployment may be called `small`.
            provider = _service_named(prefix)
            model = model or self._by_alias(provider, "large", options)
        else:
            provider = self._provider(options)
            model = self._by_alias(provider, name, options) if name in ALIASES else name
        bare, _, tag = model.rpartition(":")
        whole = Model(provider, model)
        has_effort = bare and tag in EFFORTS and not whole.is_local
        return Model(provider, bare, tag) if has_effort else whole

    def _by_alias(self, provider: Service, alias: str | None, options: ModelOptions) -> str:
        address = known_address(provider, self.environment, options.endpoint)
        if address and address.deployment:
            return address.deployment
        defaults = provider.defaults.by_alias
        while alias and alias not in defaults:
            alias = ALIASES[alias]
        if alias is None:
            raise _bad_choice(f"{provider.title} has no default model. Use `{provider.name}:NAME`")
        return defaults[alias]

    def _provider(self, options: ModelOptions) -> Service:
        """The provider of an id that names none."""
        if options.provider:
            return _service_named(options.provider)
        hosted = [each for each in SERVICES.values() if each.keys and each.defaults.by_alias]
        # The provider for which the project's schemas are checked comes first.
        hosted.sort(key=lambda each: provider_of(each.name) != self.settings.provider)
        ready = [each for each in hosted if self.environment.find(*each.keys, *each.bases)]
        if self.is_live and not ready:
            remedies = [choose_model(_WAYS_TO_A_MODEL), Remedy("set_key")]
            raise SetupError(f"No model is set up{_WAYS_TO_A_MODEL}", remedies=remedies)
        return (ready or hosted)[0]


def _bad_choice(message: str, advice: str = "") -> SetupError:
    return SetupError(message + advice, remedies=[choose_model(advice)])


def _service_named(name: str) -> Service:
    if name in SERVICES:
        return SERVICES[name]
    if name == "github":
        raise _bad_choice("GitHub Models has been retired. Choose another model", " with `--model`")
    if meant := closest(name, SERVICES):
        raise _bad_choice(f"Unknown provider {code(name)}. Did you mean {code(meant)}?")
    raise _bad_choice(
        f"Unknown provider {code(name)}. A model id starts with {listed(list(SERVICES), 'or')}."
        " For any other server with OpenAI's API, set OPENAI_BASE_URL and use `openai:NAME`"
    )
