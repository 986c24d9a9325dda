"""Rows of data: CSV, Markdown tables, and the options that pick rows and columns."""

import csv
import io
import json
from collections.abc import Sequence

from promptls.model.values import Json, JsonObject
from promptls.runner.json_text import as_text
from promptls.runner.sandbox.fields import Fields
from promptls.runner.script_errors import ScriptError
from promptls.text.limits import MAX_FILE_BYTES


def parse_csv(text: str, options: Fields) -> list[JsonObject]:
    """Raises ValueError."""
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_delimiter(options), strict=True)
    headers, rows = options.texts("headers"), []
    try:
        for cells in reader:
            if not any(map(str.strip, cells)):
                continue
            if not headers:
                headers = _headers(cells)
            elif any(map(str.strip, cells[len(headers) :])):
                raise csv.Error("the row has more cells than the header")
            else:
                rows.append(dict(zip(headers, cells, strict=False)))
    except csv.Error as error:
        raise ValueError(f"Invalid CSV on line {reader.line_num}: {error}") from None
    return rows


def _headers(cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    while not names[-1]:
        names.pop()
    if len(set(names)) < len(names):
        raise csv.Error("two columns have the same name")
    if len(names) == 1 and (other := next((each for each in ";\t," if each in names[0]), None)):
        raise csv.Error(f"the columns are not split. Pass `delimiter: {json.dumps(other)}`")
    return names


def write_csv(rows: Json, options: Fields) -> str:
    headers, cells = _grid(rows, options)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=_delimiter(options), lineterminator="\n")
    writer.writerows([headers, *cells] if cells and options.flag("header", True) else cells)
    return text.getvalue()


def write_table(rows: Json, options: Fields) -> str:
    headers, cells = _grid(rows, options)
    lines = [headers, ["-"] * len(headers), *cells] if cells else []
    return "".join(f"|{'|'.join(map(_escaped, line))}|\n" for line in lines)


def are_rows(data: Json) -> bool:
    return isinstance(data, list) and all(isinstance(row, dict) for row in data)


def is_table(data: Json) -> bool:
    """Whether every row has the same keys, and only scalars."""
    if not are_rows(data) or not data or not data[0]:
        return False
    return all(
        row.keys() == data[0].keys() and not any(isinstance(v, dict | list) for v in row.values())
        for row in data
    )


def tidied(data: Json, options: Fields) -> Json:
    """`data` after `distinct`, `headers`, the slices and `sort`, in that order."""
    if isinstance(data, dict):
        return dict(sliced(list(data.items()), options))
    if not are_rows(data):
        return sliced(data, options) if isinstance(data, list) else data
    if distinct := options.texts("distinct"):
        firsts: dict[str, JsonObject] = {}
        for row in data:
            firsts.setdefault(json.dumps([row.get(key) for key in distinct]), row)
        data = list(firsts.values())
    if headers := options.texts("headers"):
        data = [{key: row.get(key) for key in headers} for row in data]
    data = sliced(data, options)
    for key in reversed(options.texts("sort")):
        column = key.removeprefix("-")
        data = sorted(data, key=lambda row: _rank(row.get(column)), reverse=column != key)
    return data


def sliced(items: list[Json], options: Fields) -> list[Json]:
    if (size := options.count("sliceSample")) and size < len(items):
        from random import sample

        items = [items[index] for index in sorted(sample(range(len(items)), size))]
    return items[: options.count("sliceHead") or None][-(options.count("sliceTail") or 0) :]


def scalar_text(value: Json) -> str:
    return "" if value is None else as_text(value)


def _grid(rows: Json, options: Fields) -> tuple[Sequence[str], list[list[str]]]:
    if not are_rows(rows):
        raise ScriptError("A table needs a list of objects")
    headers = options.texts("headers") or list(dict.fromkeys(key for row in rows for key in row))
    return headers, [[scalar_text(row.get(key)) for key in headers] for row in rows]


def _escaped(cell: str) -> str:
    return "<br>".join(cell.rstrip().replace("|", r"\|").splitlines()) or " "


def _rank(value: Json) -> tuple[int, Json]:
    return (0, value) if isinstance(value, int | float) else (1, scalar_text(value))


def _delimiter(options: Fields) -> str:
    delimiter = options.text("delimiter", ",")
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ScriptError("`delimiter` must be one character")
    return delimiter
