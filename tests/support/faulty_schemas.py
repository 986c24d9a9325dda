"""Seeded schemas with faults that have fixes, and the many ways in which people lay them out."""

import json
import re

NAMES = ["id", "note", "due-on", "type", "no", "été", "it's", "properties", "a: b", "😀"]
TEXTS = ["A note", 'It\'s "one".', "a # b", "x: [y], {z}", "// é", "", "two\nlines"]


def faulty_schema(rng, depth=2):
    """An object schema. Its properties may refer to `#`."""
    names = rng.sample(NAMES, rng.randint(1, 3))
    schema = {"type": "object", "properties": {name: _property(rng, depth - 1) for name in names}}
    if rng.random() < 0.8:
        required = [name for name in names if rng.random() < 0.5]
        required += rng.choice([[], [], ["ghost"], ["ghost", "spectre"], required[:1]])
        schema["required"] = rng.sample(required, len(required))
    if rng.random() < 0.5:
        schema["additionalProperties"] = rng.random() < 0.5
    return _shuffled(rng, schema)


def _property(rng, depth):
    if depth > 0 and rng.random() < 0.3:
        return faulty_schema(rng, depth)
    schema = rng.choice(
        [
            {"type": "string"},
            {"type": "strng"},
            {"type": ["string", "integer"]},
            {"type": "string", "maxLength": 3},
            {"type": "string", "minLength": 1, "maxLength": "3", "format": "uri"},
            {"type": "string", "enum": ["a", "b", "a"]},
            {"enum": ["a", "b"]},
            {"type": "integer", "const": 1, "titel": "One"},
            {"type": "array", "items": {"type": "string", "maxLength": 3}, "uniqueItems": True},
            {"oneOf": [{"type": "string"}, {"type": "integer"}]},
            {"anyOf": [{"type": "string", "maxLength": 3}, {"type": "boolean"}]},
            {"$ref": "#"},
        ]
    )
    if rng.random() < 0.5:
        schema["description"] = rng.choice(TEXTS)
    return _shuffled(rng, schema)


def _shuffled(rng, schema):
    return dict(rng.sample(list(schema.items()), len(schema)))


def sample_data(rng, schema, depth=2):
    """Data that has a fair chance of being valid."""
    if depth and ("properties" in schema or "$ref" in schema) and rng.random() < 0.9:
        properties = schema.get("properties", {}).items()
        data = {
            k: sample_data(rng, each, depth - 1) for k, each in properties if rng.random() < 0.8
        }
        return data | rng.choice([{}, {}, {"extra": 1}])
    return rng.choice(["a", "a", "long text", 1, True, None, ["a"], ["a", "a"]])


class Layout:
    """One author's habits. Each comment is `c` and a number of its own."""

    def __init__(self, rng, language):
        self.rng, self.language = rng, language
        self.indent = rng.choice(["  ", "    "] if language == "yaml" else ["  ", "    ", "\t"])
        self.tallness = rng.choice([0, 0.5, 0.8, 1])
        self.chattiness = 0 if language == "json" else rng.choice([0, 0.3])
        self.quote = '"' if language == "json" else rng.choice("\"'")
        self.quotes_keys = language in ("json", "python") or rng.random() < 0.2
        self.has_trailing_commas = language != "json" and rng.random() < 0.5
        self.padding = rng.choice(["", " "])
        self.has_flush_lists = rng.random() < 0.5
        self.newline = rng.choice(["\n", "\n", "\r\n"])
        self.bom = rng.choice(["", "", "\ufeff"])
        self.comments = []

    def saved(self, text):
        return (
            self.bom + (text + self.rng.choice(["\n", ""])).replace("\n", self.newline)
        ).encode()

    def comment(self, lead=" "):
        if self.rng.random() >= self.chattiness:
            return ""
        self.comments.append(f"c{len(self.comments)}, it's [a]")
        return f"{lead}{'//' if self.language == 'javascript' else '#'} {self.comments[-1]}"

    def scalar(self, value, is_bare=False):
        if not isinstance(value, str):
            return repr(value) if self.language == "python" else json.dumps(value)
        if is_bare and re.fullmatch(r"[a-zA-Z$é]+", value) and value != "no":
            return value
        text = json.dumps(value, ensure_ascii=False)
        if self.quote == '"' or (self.language == "yaml" and "\n" in value):
            return text
        escape = "''" if self.language == "yaml" else "\\'"
        return "'" + text[1:-1].replace('\\"', '"').replace("'", escape) + "'"

    def key(self, name):
        return self.scalar(name, is_bare=not self.quotes_keys)

    def braces(self, value, margin=""):
        if not isinstance(value, dict | list):
            return self.scalar(value, is_bare=self.language == "yaml")
        is_tall = self.rng.random() < self.tallness
        inner = margin + self.indent * is_tall
        if isinstance(value, list):
            is_tuple = self.language == "python" and self.rng.random() < 0.2
            (opener, closer), entries = (
                "()" if is_tuple else "[]",
                [self.braces(v, inner) for v in value],
            )
        elif (
            self.language == "python"
            and all(map(str.isidentifier, value))
            and self.rng.random() < 0.2
        ):
            opener, closer = "dict(", ")"
            entries = [f"{key}={self.braces(each, inner)}" for key, each in value.items()]
        else:
            opener, closer = "{}"
            entries = [
                f"{self.key(key)}: {self.braces(each, inner)}" for key, each in value.items()
            ]
        last_comma = "," * (
            (is_tall and self.has_trailing_commas) or (opener == "(" and len(value) == 1)
        )
        if not is_tall:
            padding = self.padding * (opener == "{")
            return f"{opener}{padding}{', '.join(entries)}{last_comma}{padding}{closer}"
        commas = [*"," * (len(entries) - 1), last_comma]
        lines = (
            f"{self.comment(chr(10) + inner)}\n{inner}{entry}{comma}{self.comment()}"
            for entry, comma in zip(entries, commas, strict=False)
        )
        return f"{opener}{self.comment()}{''.join(lines)}\n{margin}{closer}"

    def block(self, value, margin=""):
        """YAML whose first line needs no margin."""
        lines = []
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            head = f"{self.key(key)}:" if isinstance(value, dict) else "-"
            is_block = each and isinstance(each, dict | list) and self.rng.random() < self.tallness
            if key == "description" and each and self.rng.random() < 0.3:
                text = " |-" + f"\n{each}".replace("\n", f"\n{margin}{self.indent}")
            elif not is_block:
                text = f" {self.braces(each, margin + self.indent)}{self.comment()}"
            elif head == "-":
                text = " " + self.block(each, margin + "  ")
            else:
                inner = margin + self.indent * (isinstance(each, dict) or not self.has_flush_lists)
                text = f"{self.comment()}\n{inner}{self.block(each, inner)}"
            lines.append(head + text + self.comment("\n" + margin))
        return f"\n{margin}".join(lines)
