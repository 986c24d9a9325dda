"""Finds or adds the imports that a fix in a Python file needs."""

import ast

from promptls.fixes.plan import Declined, FixPlan, insertion
from promptls.fixes.style import margin_of, starts_line
from promptls.languages.python.parsing import parse, span_of
from promptls.text.edits import Edit
from promptls.text.source import Source, Span

_Import = ast.Import | ast.ImportFrom


def module_of(name: str, use: Span) -> str | None:
    """The module that a name is imported from, or that it stands for."""
    for statement in _imports_before(use):
        for alias in statement.names:
            if (alias.asname or alias.name.partition(".")[0]) == name:
                if isinstance(statement, ast.Import):
                    return alias.name
                return "." * statement.level + (statement.module or "")
    return None


def ensure_imported(plan: FixPlan, use: Span, module: str, name: str) -> str:
    """How code at `use` refers to `name` of `module`.

    Adds the import to the plan if it is missing.
    """
    source, imports = use.source, _imports_before(use)
    if module_of(name, use) in (module, f"{module}_extensions"):
        return name
    froms = (each for each in imports if isinstance(each, ast.ImportFrom) and not each.level)
    aliases = [alias for each in froms if each.module == module for alias in each.names]
    for alias in aliases:
        if alias.name in (name, "*"):
            return alias.asname or name
    modules = (alias for each in imports if isinstance(each, ast.Import) for alias in each.names)
    package = next((alias for alias in modules if alias.name == module), None)
    if package and not aliases:
        return f"{package.asname or package.name}.{name}"
    if not imports or name in source.derive(_bound_names):
        raise Declined
    plan.edits.append(
        _added_to(source, aliases, name) if aliases else _new_import(source, imports, module, name)
    )
    return name


def _added_to(source: Source, aliases: list[ast.alias], name: str) -> Edit:
    later = next((each for each in aliases if each.name > name), None)
    span = span_of(source, later or aliases[-1])
    is_multiline = (
        starts_line(source, span.start) and source.data[: span.start].rstrip()[-1:] != b"\\"
    )
    comma = "," + (source.newline + margin_of(span) if is_multiline else " ")
    at, text = (span.start, name + comma) if later else (span.end, comma + name)
    return insertion(span, at, text)


def _new_import(source: Source, imports: list[_Import], module: str, name: str) -> Edit:
    first = span_of(source, imports[0])
    return insertion(first, first.start, f"from {module} import {name}{source.newline}")


def _imports_before(use: Span) -> list[_Import]:
    """The top-level imports before `use`, except `__future__`, which must stay first."""
    return [
        each
        for each in use.source.derive(_imports)
        if getattr(each, "module", "") != "__future__" and each.lineno <= use.line
    ]


def _imports(source: Source) -> list[_Import]:
    return [each for each in parse(source).module.body if isinstance(each, _Import)]


def _bound_names(source: Source) -> set[str]:
    """The names that a new import would clash with."""
    names = set()
    for node in ast.walk(parse(source).module):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.ClassDef(name=name):
                names.add(name)
            case ast.FunctionDef(name=name):
                names.add(name)
            case ast.alias():
                names.add(node.asname or node.name)
    return names
