"""Advice in the terms of Zod or Pydantic, for a schema that is written with one of them."""

from promptls.model.origin import Notation
from promptls.model.traced import Traced
from promptls.rules.objection import Objection

# By rule, or by keyword for `unsupported-keyword`.
_ADVICE = {
    Notation.ZOD: {
        "open-object": "Use `z.strictObject()` or `.strict()`",
        "optional-property": "Use `.nullable()` for a value that may be missing",
        "unsupported-map": "Use `z.object()`, or an array of objects with a key and a value",
        "missing-type": "Say which types it may have, with `z.union()` if there are several",
        "oneOf": "Use `z.union()`",
        "allOf": "Build one object, with `.extend()`",
        **dict.fromkeys(
            ("items", "prefixItems", "missing-items"), "Use `z.object()` or `z.array()`"
        ),
    },
    Notation.PYDANTIC: {
        "open-object": 'Set `model_config = ConfigDict(extra="forbid")`',
        "optional-property": "Drop its default, and allow `None` if it may have no value",
        "unsupported-map": "Use a model, or a list of models with a key and a value",
        "missing-type": "Say which types it may hold, as in `str | int` or `list[str]`",
        "oneOf": "Use a plain union, with no discriminator",
        "uniqueItems": "Use a `list`",
        **dict.fromkeys(("prefixItems", "missing-items"), "Use a model or a `list`"),
    },
}


def with_notation_advice(objection: Objection) -> Objection:
    subject = objection.subject
    key = subject.step if objection.rule == "unsupported-keyword" else objection.rule
    advice = _ADVICE.get(_notation(subject), {}).get(str(key))
    return objection._replace(advice=advice) if advice else objection


def _notation(part: Traced) -> Notation:
    part = part.written
    while part.origin.notation is Notation.DERIVED and part.parent:
        part = part.parent
    return part.origin.notation
