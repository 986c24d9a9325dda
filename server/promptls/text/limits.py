"""The sizes past which input is refused. Each is far above real use."""

MAX_FILE_BYTES = 16 * 1024 * 1024
# Code that walks a value may recurse a few frames a level and stay inside Python's stack.
MAX_NESTING = 128
# Values that one document or schema may hold once aliases, constants or models are expanded.
MAX_EXPANDED_VALUES = 500_000
