"""Servers of the Model Context Protocol. They name no provider: any client may pass a tool on."""

from promptls.frameworks.library import Evidence, Library, Sends, TypedLiteral

PYTHON_PACKAGES = ("mcp", "mcp_types", "fastmcp")
SERVER_NAMES = r"mcp|server|srv|\bapp\b"
_TOOL_KEYS = (
    *("name", "title", "description", "inputSchema", "outputSchema", "annotations", "icons"),
    *("execution", "_meta", "handler", "execute"),
)

LIBRARY = Library(
    "MCP",
    __name__,
    python=PYTHON_PACKAGES,
    javascript=("@modelcontextprotocol", "fastmcp", "mcp-handler", "@vercel/mcp-adapter"),
    summary="Decorated, registered and listed tools of the official SDKs 1 and 2, and of FastMCP 4",
    sends=(
        Sends(
            "python_tools.read_function",
            python="tool add_tool",
            evidence=Evidence.PROJECT,
            may_be_overridden=True,
            receivers=SERVER_NAMES,
        ),
        Sends("python_tools.read_function", python="from_function mcp_tool", is_definition=True),
        Sends("listed.read_tool_class", python="Tool", is_definition=True),
        Sends(
            "javascript_tools.read_registration",
            javascript="tool registerTool registerToolTask",
            evidence=Evidence.PROJECT,
        ),
        Sends("javascript_tools.read_app_tool", javascript="registerAppTool"),
        Sends(
            "javascript_tools.read_fastmcp",
            javascript="addTool addTools",
            evidence=Evidence.PROJECT,
        ),
        Sends(
            "listed.read_handler",
            javascript="setRequestHandler",
            evidence=Evidence.PROJECT,
            is_definition=True,
        ),
    ),
    typed_literals=(TypedLiteral("listed.read_literal", "inputSchema", "inputSchema", _TOOL_KEYS),),
    has_common_name=True,
)
