"""Makes a model forbid the keys that it does not list."""

import ast

from promptls.fixes.plan import Declined, FixPlan, insertion
from promptls.fixes.pydantic.syntax import arguments_of, last_name
from promptls.fixes.python_imports import ensure_imported
from promptls.fixes.style import Style, margin_of, match_at, starts_line
from promptls.languages.python.parsing import span_of
from promptls.model.origin import Notation
from promptls.schemas.pydantic.origins import PydanticSyntax
from promptls.text.edits import Edit
from promptls.text.source import Source


def forbid_extra(plan: FixPlan, written: PydanticSyntax) -> None:
    source, node = written.source, written.node
    if isinstance(node, ast.ClassDef):
        if (setting := _extra_setting(node)) is None:
            _configure(plan, source, node)
            return
        node = setting
    elif not isinstance(node, ast.keyword | ast.Constant):
        raise Declined  # The object is no model, but a `dict` or a `WithJsonSchema`.
    span = span_of(source, node.value if isinstance(node, ast.keyword) else node)
    plan.edits.append(Edit(span, Style.around(span, Notation.PYTHON).like(span).scalar("forbid")))


def _extra_setting(model: ast.ClassDef) -> ast.AST | None:
    config = _config(model)
    if isinstance(config, ast.Dict):
        for key, value in zip(config.keys, config.values, strict=True):
            if isinstance(key, ast.Constant) and key.value == "extra":
                return value
    keywords = [*model.keywords, *(config.keywords if isinstance(config, ast.Call) else ())]
    return next((each for each in keywords if each.arg == "extra"), None)


def _config(model: ast.ClassDef) -> ast.AST | None:
    for statement in model.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id="model_config")])
                | ast.AnnAssign(target=ast.Name(id="model_config"))
            ):
                return statement.value
            case ast.ClassDef(name="Config"):
                return statement
    return None


def _configure(plan: FixPlan, source: Source, model: ast.ClassDef) -> None:
    if model.decorator_list or not model.bases or "TypedDict" in map(last_name, model.bases):
        raise Declined
    config, first = _config(model), span_of(source, model.body[0])
    if isinstance(config, ast.Dict) or (config and last_name(config) == "ConfigDict"):
        plan.add(arguments_of(source, config), "extra", "forbid")
        return
    forbid = Style.around(first, Notation.PYTHON).scalar("forbid")
    header_end = max(span_of(source, each).end for each in (*model.bases, *model.keywords))
    if config or not starts_line(source, first.start):
        plan.edits.append(insertion(first, header_end, f", extra={forbid}"))
        return
    setting = (
        f"model_config = {ensure_imported(plan, first, 'pydantic', 'ConfigDict')}(extra={forbid})"
    )
    line = source.newline + margin_of(first) + setting
    if ast.get_docstring(model, clean=False) is not None:
        at = source.line_end(source.line_of(first.end))
        plan.edits.append(insertion(first, at, source.newline + line))
        return
    colon = header_end + len(match_at(rb"(?:#[^\r\n]*|[^:])*", source, header_end))
    at = source.line_end(source.line_of(colon))
    plan.edits.append(insertion(first, at, line + source.newline))
