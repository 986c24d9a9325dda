"""GenAIScript files: `*.genai.{js,mjs,ts,mts,md}`.

Every request is built by `frameworks.genaiscript`, as those of a run are, so that the two agree.
"""

from promptls.model.request import Reading
from promptls.readers.genaiscript.schema_mentions import SchemaMentions
from promptls.readers.genaiscript.script import Script
from promptls.schemas.bundling import bundle
from promptls.text.files import Loader
from promptls.text.source import Source, Span


def read(source: Source, loader: Loader) -> Reading:
    script = Script(source, loader)
    mentions = SchemaMentions(script)

    def referent(offset: int) -> tuple[Span, Span] | None:
        return mentions.referent(offset) or script.file.referent(offset)

    requests = script.requests
    if any(b"$ref" in each.data for each in (source, *loader.seen.values()) if each):
        # A run inlines what a `$ref` names in another file.
        requests = [each._replace(schema=bundle(each.schema, loader)) for each in requests]
    return Reading(
        sorted(requests, key=lambda request: request.site.start),
        [*script.findings, *mentions.findings(), *script.file.unparsed_schemas()],
        runnable=script.start,
        referent=referent,
        broken_statements=script.file.module.program.all_broken_statements(),
        choices=script.choices,
    )
