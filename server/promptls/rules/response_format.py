"""A provider that takes no JSON Schema for its reply."""

from collections.abc import Iterator

from promptls.model.request import Delivery, Request, Role
from promptls.providers.profiles import Feature
from promptls.rules.objection import Objection
from promptls.rules.target_profiles import target_profiles

_ADVICE = "Send the schema as a tool, or ask for `json_object` and describe it in the prompt"


def check(request: Request, providers: tuple[str, ...], delivery: Delivery) -> Iterator[Objection]:
    # With no envelope, a library builds the request, and it may send the schema another way.
    if request.role is Role.RESPONSE and request.envelope:
        feature = Feature.RESPONSE_FORMAT
        restrictions = target_profiles(request, providers, delivery).structure_restrictions(feature)
        yield Objection(
            "unsupported-response-format", request.envelope, restrictions, feature, _ADVICE
        )
