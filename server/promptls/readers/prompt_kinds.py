"""The kinds of prompt that can be run, told by how a file's name ends."""

from pathlib import Path

SCRIPT = "script"
KINDS = {
    ".genai.js": SCRIPT,
    ".genai.mjs": SCRIPT,
    ".genai.ts": SCRIPT,
    ".genai.mts": SCRIPT,
    ".genai.md": SCRIPT,
    ".prompty": "prompty",
    ".prompt": "dotprompt",
    ".prompt.yml": "prompt_yaml",
    ".prompt.yaml": "prompt_yaml",
}
CASES_ENDINGS = (".cases.yaml", ".cases.yml")


def endings_of(kind: str) -> tuple[str, ...]:
    return tuple(ending for ending, each in KINDS.items() if each == kind)


def kind_of(path: Path) -> str | None:
    name = path.name.lower()
    return next((kind for ending, kind in KINDS.items() if name.endswith(ending)), None)


def is_cases_file(path: Path) -> bool:
    return path.name.lower().endswith(CASES_ENDINGS)


def sibling(path: Path, ending: str) -> Path:
    """The file beside a prompt or a cases file that has the same stem, and this ending."""
    own = next(each for each in (*KINDS, *CASES_ENDINGS) if path.name.lower().endswith(each))
    return path.with_name(path.name[: -len(own)] + ending)


def prompts_of(cases_file: Path) -> list[Path]:
    return [each for ending in KINDS if (each := sibling(cases_file, ending)).is_file()]


def variable_key(name: str) -> str:
    """In a script, the names of variables ignore case and punctuation."""
    return "".join(filter(str.isalnum, name.lower()))
