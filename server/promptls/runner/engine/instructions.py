"""What the engine itself says to the model."""

from collections.abc import Iterator, Sequence

from promptls.model.request import Request
from promptls.render.typescript import render_type
from promptls.runner.conversation import Conversation, Failure, FileOutput, Message
from promptls.runner.failures import describe
from promptls.text.wording import fenced, listed

_MOST_FAILURES = 50


def with_format_instructions(
    conversation: Conversation, spelled_out: Request | None
) -> list[Message]:
    """The messages, with a system message that says what form the reply must take.

    `spelled_out` is the reply's schema, if the model would not see it otherwise.
    """
    messages = list(conversation.messages)
    paragraphs = [
        *_format_instructions(conversation, spelled_out),
        *_named_schema_instructions(conversation),
        *_file_instructions(conversation.file_outputs),
    ]
    if not paragraphs:
        return messages
    if messages and messages[0].role == "system":
        paragraphs.insert(0, messages.pop(0).text)
    return [Message("system", "\n\n".join(filter(None, paragraphs))), *messages]


def repair_request(failures: Sequence[Failure]) -> Message:
    advice = "Send the whole answer again, in the same form, with these errors corrected."
    return Message("user", f"Your answer cannot be used:\n{failure_list(failures)}\n{advice}")


def failure_list(failures: Sequence[Failure]) -> str:
    lines = [f"- {describe(failure)}" for failure in failures[:_MOST_FAILURES]]
    if len(failures) > _MOST_FAILURES:
        lines.append(f"- and {len(failures) - _MOST_FAILURES} more")
    return "\n".join(lines)


def _format_instructions(conversation: Conversation, spelled_out: Request | None) -> Iterator[str]:
    notation = "YAML" if conversation.reply_format == "yaml" else "JSON"
    if spelled_out:
        yield f"Answer with {notation} alone. It must fit the TypeScript type Output:"
        yield fenced(render_type("Output", spelled_out.schema.value), "typescript")
        if spelled_out.description:
            yield str(spelled_out.description.value)
    elif conversation.reply_format != "text" and conversation.response is None:
        yield f"Answer with {notation} alone."


def _named_schema_instructions(conversation: Conversation) -> Iterator[str]:
    names = [request.label for request in conversation.named_schemas]
    if names and conversation.response is None:
        language = "yaml" if conversation.reply_format == "yaml" else "json"
        yield (
            f"Put data for the schema {listed(names, 'or')} in a code fence, as JSON or YAML, and"
            " name the schema after the language:"
        )
        yield fenced("...", f"{language} schema={names[0]}")


def _file_instructions(outputs: Sequence[FileOutput]) -> Iterator[str]:
    if outputs:
        yield "To write a file, give its path on a line above a code fence with its whole content:"
        yield f"File ./path/name.txt:\n{fenced('...', 'text')}"
        yield "\n".join(["Write these files:", *map(_file_list_item, outputs)])


def _file_list_item(output: FileOutput) -> str:
    description = f": {output.description}" if output.description else ""
    schema = f" (it must fit the schema {output.schema.label})" if output.schema else ""
    return f"- {', '.join(output.patterns)}{description}{schema}"
