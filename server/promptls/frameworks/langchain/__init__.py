"""LangChain and LangGraph."""

from promptls.frameworks.library import Evidence, Library, Sends

LIBRARY = Library(
    "LangChain",
    __name__,
    python=("langchain*", "langgraph*", "deepagents"),
    javascript=("langchain", "@langchain", "deepagents"),
    summary="Structured output, tools, agents and output parsers, in LangChain 1 and LangGraph",
    sends=(
        Sends(
            "calls.read_structured_output",
            python="with_structured_output",
            javascript="withStructuredOutput",
            evidence=Evidence.NAME,
        ),
        Sends("calls.read_bound_tools", "bind_tools", "bindTools", Evidence.NAME),
        Sends("calls.read_bound_options", "bind", "withConfig", Evidence.IMPORT),
        Sends(
            "calls.read_bound_options",
            javascript="bind",
            keywords="tools functions response_format",
        ),
        Sends(
            "calls.read_call_options",
            python="invoke ainvoke stream astream",
            javascript="invoke stream",
            evidence=Evidence.IMPORT,
            keywords="tools response_format",
        ),
        Sends(
            "calls.read_model_options",
            python="ChatOpenAI AzureChatOpenAI",
            keywords="response_format",
        ),
        Sends("agents.read_agent", "create_agent", "createAgent"),
        Sends("agents.read_agent", "create_deep_agent", "createDeepAgent"),
        Sends(
            "agents.read_middleware_request",
            python="override",
            evidence=Evidence.IMPORT,
            keywords="response_format tools",
        ),
        Sends(
            "agents.read_strategy",
            python="ProviderStrategy ToolStrategy",
            javascript="providerStrategy toolStrategy",
            is_definition=True,
        ),
        Sends(
            "agents.read_older_agent",
            python="create_react_agent create_tool_calling_agent create_openai_tools_agent "
            "create_openai_functions_agent create_supervisor",
            javascript="createReactAgent createToolCallingAgent createOpenAIToolsAgent "
            "createOpenAIFunctionsAgent",
        ),
        Sends(
            "calls.read_tool_definition",
            python="tool StructuredTool StructuredTool.from_function BaseTool",
            javascript="tool DynamicStructuredTool StructuredTool",
            is_definition=True,
        ),
        Sends("calls.read_runnable_tool", "as_tool", "asTool", Evidence.IMPORT, is_definition=True),
        Sends(
            "calls.read_parser",
            python="PydanticOutputParser JsonOutputParser",
            javascript="StructuredOutputParser.fromZodSchema",
            is_definition=True,
        ),
        Sends(
            "calls.read_legacy_chain",
            python="bind_functions "
            "create_structured_output_runnable create_structured_output_chain "
            "create_openai_fn_runnable create_openai_fn_chain create_extraction_chain "
            "create_extraction_chain_pydantic create_tagging_chain create_tagging_chain_pydantic",
            javascript="createStructuredOutputRunnable createStructuredOutputChainFromZod "
            "createOpenAIFnRunnable createExtractionChain createExtractionChainFromZod "
            "createTaggingChain createTaggingChainFromZod",
        ),
    ),
)
