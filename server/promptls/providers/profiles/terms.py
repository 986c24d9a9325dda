"""The enums that profiles are written in."""

from enum import StrEnum
from typing import Self


class _Term(StrEnum):
    @classmethod
    def named(cls, name: str) -> Self:
        """A data file spells `OPEN_OBJECT` as `open-object`."""
        return cls[name.upper().replace("-", "_")]


class Support(_Term):
    """What a provider does with something, from the mildest to the worst."""

    SUPPORTED = "supported"
    UNKNOWN = "unknown"
    IGNORED = "ignored"  # The request succeeds, but the reply need not obey.
    DOUBTFUL = "doubtful"  # Sources disagree on whether the request fails.
    REJECTED = "rejected"

    @property
    def rank(self) -> int:
        """Higher is worse. It is zero if there is nothing to report."""
        return _RANKS[self]


_RANKS = {support: max(0, index - 1) for index, support in enumerate(Support)}


class Feature(_Term):
    """A way of using keywords. The value names it in messages and in the manual."""

    RESPONSE_FORMAT = "`json_schema` as a response format"
    NON_OBJECT_ROOT = "a root that is not an object"
    ROOT_UNION = "a union or intersection at the root"
    OPEN_OBJECT = "an object without `additionalProperties: false`"
    MAP = "an object with free keys"
    EMPTY_OBJECT = "an object without `properties`"
    OPTIONAL_PROPERTY = "an optional property"
    REASONING = "a property that asks for step-by-step reasoning"
    UNDECLARED_REQUIRED = "a `required` entry that names no property"
    UNTYPED = "a schema without a `type`"
    TRUE_SCHEMA = "`true` as a schema"
    BOOLEAN_PROPERTY = "`true` or `false` as a property's schema"
    TYPE_LIST = "a list of types"
    MISSING_ITEMS = "an array without `items`"
    ITEMS_LIST = "a list in `items`"
    PREFIX_BESIDE_ITEMS = "`prefixItems` beside `items`"
    MIN_ITEMS_ABOVE_ONE = "`minItems` above 1"
    LENGTH_BESIDE_PATTERN = "a length limit beside `pattern` or `format`"
    NON_INTEGER_BOUND = "a bound on a number that is not an `integer`"
    BOOLEAN_BOUND = "`true` or `false` as an exclusive bound"
    ANY_OF_SIBLING = "`anyOf` beside `type`, `properties` or another constraint"
    SEVERAL_ALL_OF = "an `allOf` of several schemas"
    CONFLICTING_ALL_OF = "an `allOf` whose branches conflict"
    NESTED_ALL_OF = "`$ref`, `anyOf` or `allOf` in one of several `allOf` branches"
    CONSTRAINING_ALL_OF = "an `allOf` branch without `properties`, `enum` or `$ref`"
    COMPOUND_LITERAL = "an object or array in `enum` or `const`"
    BOOLEAN_OR_NULL_IN_ENUM = "a boolean or null in `enum`"
    NUMBER_IN_ENUM = "a number in `enum`"
    MIXED_ENUM = "an `enum` of mixed types"
    ENUM_OF_OTHER_TYPE = "an `enum` with no value of its `type`"
    CASE_IN_ENUM = "a difference in case alone between two values of an `enum`"
    ENUM_BESIDE_TYPE_LIST = "`enum` beside a list of types"
    ESCAPE_IN_LITERAL = "a double quote or line break in `enum` or `const`"
    LOOKAROUND = "lookahead or lookbehind in a pattern"
    BACKREFERENCE = "a backreference in a pattern"
    WORD_BOUNDARY = r"`\b` or `\B` in a pattern"
    UNICODE_PROPERTY = r"`\p{…}` in a pattern"
    SHORTHAND_CLASS = r"`\d`, `\w` or `\s` in a pattern"
    UNANCHORED_PATTERN = "a pattern without `^` and `$`"
    ANNOTATED_REFERENCE = "an annotation beside `$ref`"
    CONSTRAINED_REFERENCE = "a constraint beside `$ref`"
    DEEP_REFERENCE = "a `$ref` to anything but the root or a top-level definition"
    EXTERNAL_REFERENCE = "a `$ref` to another document"
    MIXED_DEFINITIONS = "`definitions` together with `$defs`"
    MALFORMED_ID = "an `$id` that is not a URI reference"
    RECURSION = "a recursive definition"
    ROOT_RECURSION = "recursion to the root"
    REQUIRED_RECURSION = "recursion through required properties, ended by a union or an array"
    ENDLESS_RECURSION = "recursion through required properties alone"


class Limit(_Term):
    """Something that a provider counts. The value completes "more than 100 …"."""

    PROPERTIES = "properties"
    DEPTH = "levels of nested objects"
    ENUM_VALUES = "enum values"
    CHARACTERS = "characters in names, enum values and constants"
    LONG_ENUM_CHARACTERS = "characters in an enum of over 250 values"
    NESTED_ITEMS = "items in nested arrays, by their `maxItems`"
    REPETITIONS = "repetitions in a pattern"
    OPTIONAL_IN_OBJECT = "optional properties in one object"
    UNIONS_IN_OBJECT = "properties with a union type in one object"
    OPTIONAL_PROPERTIES = "optional properties in one request"
    UNION_PROPERTIES = "properties with a union type in one request"
    STRICT_TOOLS = "strict tools in one request"
