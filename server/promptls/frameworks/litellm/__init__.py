"""LiteLLM, which takes requests in OpenAI's shape and converts them for each provider."""

from promptls.frameworks.library import Evidence, Library, Sends

LIBRARY = Library(
    "LiteLLM",
    __name__,
    python=("litellm",),
    summary="`completion` and `responses`: response formats and tools (1.115)",
    sends=(
        Sends("calls.read_completion", "completion acompletion", evidence=Evidence.IMPORT),
        Sends(
            "calls.read_completion",
            "batch_completion completion_with_retries acompletion_with_retries",
        ),
        Sends("calls.read_responses", "responses aresponses"),
    ),
    data_classes=("litellm.types",),
    is_partly_read=True,
    sends_nothing=("token_counter",),
)
