"""The sizes past which input is refused. Each is far above real use."""

MAX_FILE_BYTES = 16 * 1024 * 1024
# A notebook with its outputs. Its code has the limit of any other file.
MAX_NOTEBOOK_BYTES = 256 * 1024 * 1024
# Code that walks a value may recurse a few frames a level and stay inside Python's stack.
MAX_NESTING = 128
# Values that one document or schema may hold once aliases, constants or models are expanded.
MAX_EXPANDED_VALUES = 500_000
# Values that YAML's aliases may add, so that a few lines cannot cost as much as a huge file.
MAX_ALIASED_VALUES = 50_000
# The regex compiler recurses on each alternative, and too many would overflow the stack.
MAX_PATTERN_ALTERNATIVES = 2_000
# For one call or one script: how many expressions may be evaluated, and how deeply nested.
MAX_EVALUATION_STEPS = 300_000
MAX_EVALUATION_DEPTH = 150
# The items of loops that are followed one by one, and the values that one expression may have.
MAX_LOOP_TURNS = 500
MAX_ALTERNATIVES = 500
# The ways in which callers may reach one call of a library.
MAX_CALL_PATHS = 5_000
# The expressions that reading a whole project may evaluate, which take about a minute.
MAX_PROJECT_STEPS = 5_000_000
# Once a project has passed MAX_CALL_PATHS or MAX_PROJECT_STEPS, each further call gets this many.
MAX_CALL_PATHS_AFTERWARDS = 20
# A longer function is not followed as a setter: what it stores in a field or registry is unknown.
MAX_SETTER_STATEMENTS = 12

# A running script: its JavaScript heap, its whole process, one message from it, and all it prints.
MAX_SCRIPT_HEAP_BYTES = 512 * 1024 * 1024
MAX_SCRIPT_MEMORY_BYTES = 1536 * 1024 * 1024
MAX_SCRIPT_MESSAGE_BYTES = 64 * 1024 * 1024
MAX_SCRIPT_OUTPUT_BYTES = 16 * 1024 * 1024
# How long it may run with no request under way, unless the user sets a timeout.
MAX_SCRIPT_SECONDS = 30
# Text that is parsed again, in all, while skipping the broken statements of one Python file.
MAX_REPARSED_BYTES = 4 * 1024 * 1024
# Schemas, and levels of them, once the parts of a model or a Zod schema are inlined.
MAX_INLINED_SCHEMAS = 50_000
MAX_INLINED_DEPTH = 60
# Rendering the template of a prompt file.
MAX_TEMPLATE_SECONDS = 10
MAX_TEMPLATE_MEMORY_BYTES = 512 * 1024 * 1024
