"""What the user has set in the editor."""

from collections.abc import Mapping
from typing import NamedTuple

from promptls.analysis.settings import Settings, parse_settings

SECTION = "promptls"
_SETTINGS = {
    "provider": "provider",
    "alsoProviders": "also-providers",
    "strict": "strict",
    "model": "model",
}


class ClientOptions(NamedTuple):
    """The `initializationOptions`. Permissions come only from here, as no workspace sets them."""

    allow: tuple[str, ...] = ()
    trusted_hosts: tuple[str, ...] = ()
    can_run: bool = True
    # The client has its own view for a command's result.
    shows_results: bool = False
    # The client can ask for inputs, show earlier runs and carry out an error's actions.
    is_interactive: bool = False
    shows_status: bool = False

    @classmethod
    def parse(cls, given: object) -> "ClientOptions":
        if not isinstance(given, Mapping):
            return cls()
        return cls(
            allow=_texts(given.get("allow")),
            trusted_hosts=_texts(given.get("trustedHosts")),
            can_run=given.get("canRun", True) is True,
            shows_results=given.get("showsResults") is True,
            is_interactive=given.get("interactive") is True,
            shows_status=given.get("showsStatus") is True,
        )


def editor_settings(section: object) -> Settings:
    """Raises SettingsError. Settings that only the client uses are ignored."""
    if not isinstance(section, Mapping):
        return Settings()
    return parse_settings({key: section.get(name) or None for name, key in _SETTINGS.items()})


def _texts(value: object) -> tuple[str, ...]:
    return tuple(each for each in value if isinstance(each, str)) if isinstance(value, list) else ()
