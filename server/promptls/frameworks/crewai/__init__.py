"""CrewAI."""

from promptls.frameworks.library import Library, Sends

LIBRARY = Library(
    "CrewAI",
    __name__,
    python=("crewai", "crewai_tools"),
    summary="The outputs of tasks, agents and LLMs, and decorated and class-based tools (1.15)",
    sends=(
        Sends("calls.read_task", "Task ConditionalTask"),
        Sends("calls.read_agent", "Agent LiteAgent"),
        Sends("calls.read_kickoff", "kickoff kickoff_async akickoff", keywords="response_format"),
        Sends("calls.read_llm", "LLM"),
        Sends("calls.read_llm", "call acall", keywords="response_model crewai"),
        Sends("calls.read_tool_definition", "tool BaseTool RagTool", is_definition=True),
    ),
    is_partly_read=True,
)
