"""How `toJSONSchema` of Zod 4.5 and later simplifies unions and intersections in its output."""

from promptls.schemas.zod.conversion import Conversion
from promptls.schemas.zod.drafts import Draft, Properties

_OBJECT_KEYWORDS = {"type", "properties", "required", "additionalProperties"}


def compact_union(draft: Draft) -> None:
    """A union of bare types becomes a list of types."""
    if not isinstance(draft.get("anyOf"), list) or "type" in draft:
        return
    types: list[str] = []
    for option in draft["anyOf"]:
        if not isinstance(option, Draft):
            return
        compact_union(option)
        if not option.holds_only("type"):
            return
        types += option["type"] if isinstance(option["type"], list) else [option["type"]]
    del draft["anyOf"]
    first, *others = types = list(dict.fromkeys(types))
    draft.put("type", types if others else first, draft.causes["anyOf"])


def fold_intersection(draft: Draft, conversion: Conversion) -> None:
    """Plain objects become one object. One union among them becomes a union of such objects."""
    members: list[Draft] = draft["allOf"]
    if len(members) < 2 or draft.keys() & _OBJECT_KEYWORDS:
        return
    if unknown := next((member.unknown for member in members if member.unknown), None):
        draft.unknown = unknown
        return
    union = next((member for member in members if member.keys() & {"oneOf", "anyOf"}), None)
    if union is None:
        folded = _fold(draft, members, conversion)
    elif len(union) == 1:
        [(keyword, branches)] = union.items()
        others = [member for member in members if member is not union]
        objects = [_fold(draft, [*others, branch], conversion) for branch in branches]
        folded = conversion.draft(draft.schema).put(keyword, objects, union.causes[keyword])
        folded = folded if all(objects) else None
    else:
        return
    if folded:
        del draft["allOf"]
        draft.copy_from(folded)


def _fold(holder: Draft, members: list[Draft], conversion: Conversion) -> Draft | None:
    if any(each.get("type") != "object" or each.keys() - _OBJECT_KEYWORDS for each in members):
        return None
    fields = [member.get("properties", Properties({})) for member in members]
    others = [member.get("additionalProperties") or None for member in members]
    merged = Properties(
        {},
        unknown_fields=next((each.unknown_fields for each in fields if each.unknown_fields), None),
    )
    merged.slots = {name: slot for each in fields for name, slot in each.slots.items()}
    for name in dict.fromkeys(name for each in fields for name in each):
        parts = _distinct([own.get(name, other) for own, other in zip(fields, others, strict=True)])
        folded = parts[0] if len(parts) == 1 else _fold(holder, parts, conversion)
        merged[name] = _all_of(holder, parts) if folded is None else folded
    result = conversion.draft(holder.schema).put("type", "object").put("properties", merged)
    if required := dict.fromkeys(name for each in members for name in each.get("required", ())):
        result.put("required", list(required))
    if all(member.get("additionalProperties") is False for member in members):
        result.put("additionalProperties", False)
    elif constraints := _distinct(others):
        only = len(constraints) == 1
        result.put("additionalProperties", constraints[0] if only else _all_of(holder, constraints))
    return result


def _all_of(holder: Draft, parts: list[Draft]) -> Draft:
    return Draft(holder.schema).put("allOf", parts)


def _distinct(drafts: list[Draft | None]) -> list[Draft]:
    kept: list[Draft] = []
    for draft in drafts:
        if draft is not None and (draft.unknown or draft not in kept):
            kept.append(draft)
    return kept
