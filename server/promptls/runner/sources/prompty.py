"""The messages of a `*.prompty` file."""

import re

from promptls.languages.front_matter import split_front_matter
from promptls.model.values import Json, JsonObject
from promptls.readers import prompty
from promptls.readers.prompt_file import PromptFile, declared_inputs
from promptls.readers.prompty.properties import named_entries
from promptls.runner.conversation import ConversationResult, MessageRole
from promptls.runner.json_text import as_text
from promptls.runner.source import Run, RunError
from promptls.runner.sources.prompt_file_run import PromptFileRun
from promptls.runner.sources.template import IMAGE, TemplateRenderer
from promptls.text.files import Loader
from promptls.text.wording import code, with_line_feeds

_ROLES: dict[str, MessageRole] = {"system": "system", "user": "user", "assistant": "assistant"}
_V1_ROLES: dict[str, MessageRole] = {**_ROLES, "function": "user"}
_V2_ROLES: dict[str, MessageRole] = {**_ROLES, "developer": "system"}
_LANGUAGES = {"jinja2": "jinja2", "nunjucks": "jinja2", "mustache": "mustache"}
# Tags that print nothing, and so may share a line with a role.
_SILENT_TAGS = r"(?:[ \t]*+(?:\{%[^\n]{0,500}?%\}|\{#[^\n]{0,500}?#\}|\{\{[#/^!][^\n}]*+\}\}))*+"
_ROLE_TAG = r"[ \t]*+#?[ \t]*+({})(?:\[\w++\s*+=[^\n]*\])?[ \t]*+:[ \t]*+"
_MARKDOWN_IMAGE = r"!\[[^\]\n]{0,500}\]\(([^()\n]++)\)"


async def run_prompt(run: Run) -> ConversationResult:
    file_run = PromptFileRun(run)
    prompt = file_run.load_checked(
        lambda: prompty.load(file_run.source, Loader(file_run.files), file_run.allow_read),
        prompty.template_of,
    )
    _refuse_other_apis(prompt)
    is_v2 = prompty.is_v2(prompt.header)
    roles = _V2_ROLES if is_v2 else _V1_ROLES
    role = _ROLE_TAG.format("|".join(roles))
    body = split_front_matter(file_run.source)[1]
    template = TemplateRenderer(file_run, body)
    text = re.sub(
        f"(?im)^({_SILENT_TAGS}){role}(?={_SILENT_TAGS}[ \t]*+$)",
        lambda line: line[1] + template.mark(line[2]),
        with_line_feeds(body.text).lstrip(),
    )
    if not is_v2:
        text = re.sub(_MARKDOWN_IMAGE, lambda image: template.mark(IMAGE, image[1]), text)
    values = _values(file_run, prompt, template)
    rendered = await template.render(_language(prompt), text, values, prompt)
    if re.search(f"(?im)^{role}$", rendered):
        run.log("A role that comes from an input stays text: only the template starts a message")
    messages = template.messages(
        rendered, "system", roles, lambda text: text.strip("\n" if is_v2 else None)
    )
    return await run.converse(file_run.conversation(prompt, messages))


def _values(file_run: PromptFileRun, prompt: PromptFile, template: TemplateRenderer) -> JsonObject:
    values = file_run.inputs(prompt, _declared_defaults(prompt))
    for name, entry in named_entries(prompt.header.get("inputs")):
        if (required := entry.get("required")) and required.value and str(name.value) not in values:
            template.input_problems.add_missing(
                str(name.value), name.origin.key or name.origin.span
            )
    for key, declared in declared_inputs(prompt).items():
        kind = declared["type"]
        if kind == "thread" and key in values:
            values[key] = _transcript(values[key])
        elif kind == IMAGE and values.get(key):
            values[key] = template.mark(IMAGE, str(values[key]))
        elif kind in ("file", "audio") and values.get(key):
            raise RunError(f"The input {code(key)} cannot be sent: only text and images can")
    return values


def _declared_defaults(prompt: PromptFile) -> JsonObject:
    """The file's values for its inputs, less those that are only samples."""
    entries = (
        (str(name.value), each.value) for name, each in named_entries(prompt.header.get("inputs"))
    )
    defaults = {k: each.get("default") if isinstance(each, dict) else each for k, each in entries}
    return {name: value for name, value in defaults.items() if value is not None}


def _transcript(thread: Json) -> str:
    if not isinstance(thread, list):
        return as_text(thread or "")
    turns = (each if isinstance(each, dict) else {"content": each} for each in thread)
    return "\n".join(f"{t.get('role', 'user')}:\n{as_text(t.get('content', ''))}" for t in turns)


def _language(prompt: PromptFile) -> str:
    name = prompty.template_language(prompt.header)
    if name not in _LANGUAGES:
        raise RunError(f"The template format {code(name)} is neither `jinja2` nor `mustache`")
    return _LANGUAGES[name]


def _refuse_other_apis(prompt: PromptFile) -> None:
    model = prompt.header.value.get("model")
    api = model.get("apiType", model.get("api")) if isinstance(model, dict) else None
    if api in ("embedding", "image"):
        raise RunError(f"Only a chat prompt can be run, and this one is for the {code(api)} API")
