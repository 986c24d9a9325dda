"""Short functions that store what they are given, such as `register(tool)`.

Every call of such a function in the project is evaluated. That is costly, so the test is narrow.
"""

import ast
from itertools import islice

from promptls.languages.python.scopes import Scopes, Variable, once_per_file
from promptls.text.limits import MAX_SETTER_STATEMENTS


@once_per_file
def stores_argument(scopes: Scopes, store: ast.AST, is_method: bool) -> bool:
    """Whether the statement that holds `store` may take something from a parameter."""
    function = scopes.scope_of(store)
    if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    statements = (each for each in ast.walk(function) if isinstance(each, ast.stmt))
    if any(islice(statements, MAX_SETTER_STATEMENTS, None)):
        return False
    # A variable may get its value wherever it is mentioned, as by `entry.update(options)`.
    pending, seen = [scopes.statement_of(store)], set[Variable]()
    for statement in pending:
        for name in (each for each in ast.walk(statement) if isinstance(each, ast.Name)):
            variable = scopes.variable(name.id, name)
            if variable and variable.scope is function and variable not in seen:
                seen.add(variable)
                if not isinstance(variable.bindings[0], ast.arg):
                    pending += map(
                        scopes.statement_of, (*variable.bindings, *scopes.reads(variable))
                    )
    own = first_parameter(function) if is_method else None
    used = (each.bindings[0] for each in seen if isinstance(each.bindings[0], ast.arg))
    return any(each is not own for each in used)


def first_parameter(function: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.arg | None:
    return next(iter((*function.args.posonlyargs, *function.args.args)), None)
