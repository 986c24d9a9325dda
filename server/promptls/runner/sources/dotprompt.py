"""The messages of a `*.prompt` file."""

import os
import re

from promptls.languages.front_matter import split_front_matter
from promptls.readers import dotprompt, format_of
from promptls.readers.prompt_file import PromptFile
from promptls.runner.conversation import ConversationResult, MessageRole
from promptls.runner.source import Run
from promptls.runner.sources.prompt_file_run import PromptFileRun
from promptls.runner.sources.template import TemplateRenderer
from promptls.text.wording import with_line_feeds

_ROLES: dict[str, MessageRole] = {"system": "system", "user": "user", "model": "assistant"}
_ROLE_TAG = r"""(\{\{\{?~?\s*+role\s++(["']))(?=(?:system|user|model)\2)"""
# These only tell where imports lead and which versions are in use.
_MANIFESTS = ("package.json", "package-lock.json", "pnpm-", "tsconfig", "jsconfig")
_PARTIAL = r"\{\{~?\s*+#?>\s*+([\w./-]++)"


async def run_prompt(run: Run) -> ConversationResult:
    file_run = PromptFileRun(run)
    prompt = file_run.load_checked(lambda: _load(file_run), dotprompt.template_of)
    if prompt.header.value.get("tools"):
        file_run.note("The file has no code for its tools. They are left out")
    header, body = split_front_matter(file_run.source, after_comments=True)
    template = TemplateRenderer(file_run, body)

    def marked(text: str) -> str:
        return re.sub(
            _ROLE_TAG, lambda opening: opening[1] + template.secret, with_line_feeds(text)
        )

    text = marked(body.text.strip() if header else body.text)
    partials = {name: marked(each) for name, each in _partials(file_run, text).items()}
    rendered = await template.render(
        "handlebars", text, file_run.inputs(prompt), prompt, partials=partials
    )
    messages = template.messages(rendered, "user", _ROLES, trim=str)
    return await run.converse(file_run.conversation(prompt, messages))


def _load(file_run: PromptFileRun) -> PromptFile:
    """A schema from code is sent, so its files must be ones that the prompt may read."""
    loader = file_run.run.invocation.loader
    prompt = dotprompt.load(file_run.source, loader)
    for path, source in loader.seen.items():
        is_content = format_of(path.name) and not path.name.startswith(_MANIFESTS)
        if source and is_content and path != file_run.source.path:
            file_run.allow_read(path)
    return prompt


def _partials(file_run: PromptFileRun, text: str) -> dict[str, str]:
    """`{{>a/b}}` is `a/_b.prompt`. One that has no file may be defined in the template."""
    partials: dict[str, str] = {}
    pending = [text]
    for each in pending:
        for name in re.findall(_PARTIAL, each):
            folder, _, stem = name.rpartition("/")
            path = file_run.source.path.parent / folder / f"_{stem}.prompt"
            if name not in partials and os.path.isfile(path):
                partials[name] = file_run.text_of(path)
                pending.append(partials[name])
    return partials
