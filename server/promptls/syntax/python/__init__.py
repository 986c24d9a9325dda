"""A static evaluator for Python. It runs nothing, and what it cannot prove is `Opaque`."""

from promptls.syntax.python.closing import closers

__all__ = ["closers"]
