"""Pydantic AI."""

from promptls.frameworks.library import Evidence, Library, Sends

AGENT_NAMES = "agent|toolset"
_RUNS = "run run_sync run_stream run_stream_sync run_stream_events iter"

LIBRARY = Library(
    "Pydantic AI",
    __name__,
    python=("pydantic_ai",),
    summary="Output types in each mode, function tools and toolsets (2.85)",
    sends=(
        Sends("calls.read_agent", "Agent"),
        Sends(
            "calls.read_run", _RUNS, evidence=Evidence.IMPORT, keywords="output_type result_type"
        ),
        Sends("calls.read_toolset", "FunctionToolset"),
        Sends(
            "calls.read_registered_tool",
            "tool tool_plain",
            evidence=Evidence.PROJECT,
            receivers=AGENT_NAMES,
        ),
        Sends("calls.read_registered_tool", "add_function"),
        Sends(
            "calls.read_tool_definition", "Tool Tool.from_schema ToolDefinition", is_definition=True
        ),
    ),
    is_partly_read=True,
)
