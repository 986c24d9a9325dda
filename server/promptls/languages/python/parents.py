"""The parent of each node, which `ast` does not record."""

import ast
from typing import Any

from promptls.languages.python.partial_parsing import REMEMBERED_FILES
from promptls.model.lru import LruCache
from promptls.text.source import Source

Parents = dict[ast.AST, ast.AST]

# By top-level statement. The next version of a file shares most of those.
_last_versions: LruCache[dict[ast.stmt, Parents]] = LruCache(REMEMBERED_FILES)


def parents_in_module(source: Source, module: ast.Module) -> Parents:
    known = _last_versions.get(source.path) or {}
    current = {each: known.get(each) or parents_in(each) for each in module.body}
    _last_versions.put(source.path, current)
    parents: Parents = {}
    for statement, inner in current.items():
        parents[statement] = module
        parents |= inner
    return parents


def parents_in(root: ast.AST) -> Parents:
    """For each node below the root, outermost first."""
    parents: Parents = {}
    pending = [root]
    for node in pending:
        if type(node) in (ast.Name, ast.Constant):
            continue
        for field in node._fields:
            value: Any = getattr(node, field, None)
            for child in value if type(value) is list else (value,):
                # Operators and contexts have no fields, and are shared.
                if getattr(child, "_fields", None) or isinstance(child, ast.stmt):
                    parents[child] = node
                    pending.append(child)
    return parents
