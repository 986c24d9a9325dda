"""What an editor's status item shows for a file."""

from promptls import rules
from promptls.analysis.cursor import requests_in
from promptls.lsp.server import Server
from promptls.model.values import JsonObject
from promptls.providers import profiles
from promptls.text.source import Source


def status(server: Server, source: Source, argument: JsonObject) -> JsonObject:
    """The schemas that the file sends, and those written in it that other files send."""
    own, *_ = reports = server.project.reports_on(source.path)
    sent = requests_in(reports)
    names = [name for e, request in sent for name in rules.providers_for(request, e.targets)]
    if not sent:
        names = [own.targets.provider] if own.targets.provider else [*profiles.DEFAULTS]
    mistakes = server.analysis.settings_findings([source.path])
    return {
        "providers": list(dict.fromkeys(names)),
        "schemas": len({(request.schema.origin.span, request.label) for _, request in sent}),
        "runnable": own.reading.runnable is not None,
        "settingsErrors": [
            {
                "message": each.message,
                "uri": server.documents.uri_at(each.span),
                "line": each.span.line,
            }
            for each in mistakes
        ],
    }
