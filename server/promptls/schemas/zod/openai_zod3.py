"""What OpenAI's helpers write for Zod 3, with their own copy of `zod-to-json-schema`."""

import re

from promptls.languages.javascript.manifests import Release
from promptls.languages.javascript.values import UNDEFINED
from promptls.model.values import Json
from promptls.schemas.zod.drafts import Draft, Properties
from promptls.schemas.zod.keywords import put_choices
from promptls.schemas.zod.openai_zod3_errors import refusals
from promptls.schemas.zod.optionality import zod_3_takes
from promptls.schemas.zod.tree import Check, ZodType
from promptls.schemas.zod.zod3 import (
    DRAFT_7,
    PRIMITIVES,
    JsonPath,
    Zod3Conversion,
    Zod3Options,
    Zod3Position,
    is_bare_primitive,
)

_DEFINITIONS = ("#", "definitions")


class OpenAIZod3Conversion(Zod3Conversion):
    """A schema that is used twice moves to the definitions, named after its first path."""

    escaped_characters = "[^A-Za-z0-9]"

    def __init__(self, name: str, release: Release) -> None:
        super().__init__(Zod3Options())
        self._name = name
        self._release = release
        self._extracted: dict[str, ZodType] = {}
        self._has_references = False
        # The optional fields that are not nullable, which OpenAI's helpers object to.
        self.optional_fields: list[ZodType] = []

    def convert(self, root: ZodType) -> Draft:
        main = self._define(self._name, root)
        for fault in refusals(root) if self._release >= (7, 6) else ():
            self.report(fault)
        definitions: dict[str, Draft] = {}
        while len(definitions) < len(self._extracted):
            for name, schema in list(self._extracted.items())[len(definitions) :]:
                definitions[name] = self._define(name, schema)
        result = self.draft(root).copy_from(main)
        if self._has_references:
            result.put("definitions", Properties({**definitions, self._name: main}))
        return result.put("$schema", DRAFT_7)

    def _define(self, name: str, schema: ZodType) -> Draft:
        return self.visit(schema, Zod3Position((*_DEFINITIONS, name), must_write_out=True))

    def refer(self, draft: Draft, first_path: JsonPath, position: Zod3Position) -> bool:
        _, _, first, *steps = first_path
        name = wanted = "_".join(
            [first, *map(_encoded if self._release >= (6, 45) else str, steps)]
        )
        if steps or name != self._name:
            count = 0
            while name == self._name or self._extracted.get(name, draft.schema) is not draft.schema:
                count += 1
                name = f"{wanted}_{count}"
            self._extracted[name] = draft.schema
        self._has_references = True
        draft.put("$ref", f"#/definitions/{name}", draft.schema.link)
        return True

    def requires(self, field: ZodType) -> bool:
        is_optional = field.kind != "default" and zod_3_takes(field, UNDEFINED)
        if is_optional and not zod_3_takes(field, None):
            self.optional_fields.append(field)
        return True

    def has_items(self, schema: ZodType) -> bool:
        return self._release >= (7, 5) or super().has_items(schema)

    def pattern(self, check: Check) -> Json:
        is_skipped = check.name == "format" and check.value in ("base64url", "jwt")
        return None if is_skipped else super().pattern(check)

    def write_literal(self, draft: Draft, position: Zod3Position) -> None:
        if self._release >= (7, 5):
            put_choices(draft)
        else:
            super().write_literal(draft, position)

    def write_optional(self, draft: Draft, position: Zod3Position) -> None:
        inner = draft.schema.inner
        is_in_field = position.field and position.path[: len(position.field)] == position.field
        if is_in_field and self._release >= (5, 10, 3):
            draft.copy_from(self.visit(inner, position))
        elif self._release < (7, 17):
            super().write_optional(draft, position)
        else:
            branch = position._replace(path=(*position.path, "anyOf", "0"))
            draft.put("anyOf", [self.visit(inner, branch)])

    def write_nullable(self, draft: Draft, position: Zod3Position) -> None:
        inner = draft.schema.inner
        if is_bare_primitive(inner):
            draft.put("type", PRIMITIVES[inner.kind]).put("nullable", True)
        else:
            super().write_nullable(draft, position)


def _encoded(step: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9_-]*", step) and not step.startswith("_x_"):
        return step
    return "_x_" + step.encode("utf-16-be", "surrogatepass").hex()
