"""Scores the validator against a checkout of the official JSON Schema test suite.

python benchmarks/conformance.py path/to/JSON-Schema-Test-Suite [--failures]
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from referencing import Registry, Resource
from referencing.jsonschema import specification_with

from promptls.runner.validation.dialects import validator_for

DRAFTS = {
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}
SECTIONS = {
    "required": "*.json",
    "ECMA regex": "optional/*regex.json",
    "formats": "optional/format/*.json",
}


def read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def remotes(suite: Path, dialect: str) -> Registry[Any]:
    """The documents that the suite expects a server to hold. None is fetched."""
    folder, default = suite / "remotes", specification_with(dialect)
    return Registry().with_resources(
        (
            f"http://localhost:1234/{path.relative_to(folder).as_posix()}",
            Resource.from_contents(contents, default),
        )
        for path in folder.rglob("*.json")
        for contents in [read(path)]
    )


def verdicts(path: Path, dialect: str, registry: Registry[Any]) -> Iterator[tuple[str, bool]]:
    for group in read(path):
        schema = group["schema"]
        if isinstance(schema, dict):
            schema = {"$schema": dialect, **schema}
        for case in group["tests"]:
            try:
                is_right = validator_for(schema, registry).is_valid(case["data"]) == case["valid"]
            except Exception:
                is_right = False
            yield f"{path.name}: {group['description']}: {case['description']}", is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--failures", action="store_true", help="list each case that fails")
    arguments = parser.parse_args()
    for draft, dialect in DRAFTS.items():
        registry = remotes(arguments.suite, dialect)
        for section, pattern in SECTIONS.items():
            paths = sorted((arguments.suite / "tests" / draft).glob(pattern))
            cases = [case for path in paths for case in verdicts(path, dialect, registry)]
            failures = [name for name, is_right in cases if not is_right]
            print(f"{draft:13} {section:11} {len(cases) - len(failures):5} of {len(cases)}")
            for name in failures if arguments.failures else ():
                print(f"    {name}")


if __name__ == "__main__":
    main()
