"""The process that validates. `client.py` is its other end."""

import faulthandler
import json
import re
import sys
from functools import lru_cache
from itertools import islice

from jsonschema import SchemaError, ValidationError
from referencing.exceptions import Unresolvable
from regress import RegressError

from promptls.model.schema import walk
from promptls.model.values import Json, JsonObject, Pointer
from promptls.runner.json_text import brief
from promptls.runner.validation.dialects import PATTERNS, validator_for
from promptls.runner.validation.explanation import explain, innermost
from promptls.runner.worker_child import Send, serve
from promptls.schemas.strict_reply import restore
from promptls.text.limits import MAX_NESTING
from promptls.text.wording import code

_MOST_FAILURES = 1000


class _Schema:
    def __init__(self, text: str) -> None:
        self._value = json.loads(text)
        self._validator = validator_for(self._value)
        self._places = {id(node): pointer for pointer, node in walk(self._value)}

    def validate(self, data: Json, provider: str | None) -> JsonObject:
        if provider:
            data = restore(data, self._value, provider, self._fits)
        errors = islice(innermost(self._validator.iter_errors(data)), _MOST_FAILURES)
        return {"data": data, "failures": [self._failure(error) for error in errors]}

    def _fits(self, data: Json, part: Json) -> bool:
        return self._validator.evolve(schema=part).is_valid(data)

    def _failure(self, error: ValidationError) -> JsonObject:
        place = self._places.get(id(error.schema))
        keyword: Pointer = (*error.absolute_schema_path,)
        return {
            "message": explain(error),
            "path": list(error.absolute_path),
            "value": brief(error.instance),
            "keyword": keyword if place is None else (*place, error.validator),
        }


_prepared = lru_cache(maxsize=32)(_Schema)


def _handle_job(job: JsonObject, send: Send) -> JsonObject:
    last = None

    def announce(pattern: str) -> None:
        nonlocal last
        if pattern != last:
            send({"pattern": (last := pattern)})

    PATTERNS.announce = announce
    # This timer runs without the GIL, so it can end a match that no signal could.
    faulthandler.dump_traceback_later(job["seconds"], exit=True)
    try:
        return _prepared(job["schema"]).validate(job["data"], job["provider"])
    except SchemaError as error:
        problem = f"{brief(error.instance)} {explain(error)}"  # type: ignore[arg-type]
        return {"broken": problem, "keyword": list(error.absolute_path)}
    except Unresolvable as error:
        return {"broken": f"the reference {code(error.ref)} leads nowhere"}
    except (RegressError, re.error) as error:
        return {"broken": f"the pattern {code(last or '')} is malformed: {error}"}
    except RecursionError:
        return {"broken": "its references go round in a loop"}
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    sys.setrecursionlimit(MAX_NESTING * 30)  # jsonschema takes many frames for each level.
    serve(_handle_job)
