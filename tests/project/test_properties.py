"""Results depend on what the code does: not on filters, names, comments or the order of events."""

import random
import re
import shutil

import pytest

from promptls.analysis import Analysis
from promptls.analysis.coverage import schema_uses
from promptls.languages.words import WordIndex
from promptls.text.source import Source
from support.scenarios import LANGUAGES, SCENARIOS, check_folder, findings_of, outline, write

every_language = pytest.mark.parametrize("language", LANGUAGES)
every_scenario = pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)

# The scenarios' own variables, functions and classes, and their modules that hold no finding.
OWN_NAMES = (
    *("ask", "chosen", "classify", "deployment", "Extractor", "handle", "helper", "inner", "kind"),
    *("KINDS", "label", "llm", "offered", "payload", "question", "registry", "rest", "sdk"),
    *("Service", "shape", "triage", "Triage", "words"),
)
# Names and comments that a reader which went by words would be misled by.
OTHER_NAMES = (
    *("ai", "claude", "client", "completions", "config", "create", "data", "gemini", "get"),
    *("grok", "llm_client", "main", "options", "output", "params", "run", "send", "tool", "utils"),
    *("value", "x", "_private", "données", "my_ai", "invoke", "request"),
)
COMMENTS = (
    "import anthropic from '@anthropic-ai/sdk'",
    "from langchain_openai import ChatOpenAI",
    'response_format={"type": "json_schema", "json_schema": {"name": "a b"}}',
    "See https://api.groq.com/openai/v1/chat/completions",
    "ask(Draft)",
    "This is checked by promptls. 🙂",
    "additionalProperties, model: messages: tools",
)


def in_full(reports):
    def place(span):
        return str(span.source.path), span.start, span.end

    findings = [
        (place(each.span), each.severity, each.message, sorted(place(e.span) for e in each.related))
        for each in findings_of(reports)
    ]
    uses = [(place(use.site), *map(str, use[1:])) for use in schema_uses(reports)]
    return sorted(findings), sorted(uses)


def renamed(files, chance):
    """The new files, and what becomes of a token."""
    names = dict(zip(OWN_NAMES, chance.sample(OTHER_NAMES, len(OWN_NAMES)), strict=True))

    def rename(text):
        return re.sub(r"[\w-]+", lambda word: names.get(word[0], word[0]), text)

    return {rename(name): rename(text) for name, text in files.items()}, rename


def commented(files, chance):
    def comment(name, line):
        text = f"{'#' if name.endswith('.py') else '//'} {chance.choice(COMMENTS)}"
        return chance.choice([line, f"{line}  {text}", f"{text}\n{line}"])

    return {
        name: "".join(f"{comment(name, line)}\n" for line in text.splitlines())
        for name, text in files.items()
    }, str


@every_language
@every_scenario
def test_choosing_files_by_their_words_changes_nothing(scenario, language, tmp_path, monkeypatch):
    write(tmp_path, scenario.files(language))
    filtered = in_full(check_folder(tmp_path))
    monkeypatch.setattr(WordIndex, "shortcuts_are_off", True)
    assert in_full(check_folder(tmp_path)) == filtered


@every_language
@every_scenario
@pytest.mark.parametrize("change", [renamed, commented])
def test_names_and_comments_change_nothing(change, scenario, language, tmp_path):
    files = scenario.files(language)
    write(tmp_path / "plain", files)
    listed, found = outline(check_folder(tmp_path / "plain"))
    for seed in range(4):
        changed, rename = change(files, random.Random(seed))
        write(tmp_path / str(seed), changed)
        expected = listed, [(finding, rename(token)) for finding, token in found]
        assert outline(check_folder(tmp_path / str(seed))) == expected, changed


class Editing:
    """Changes a project at random, and tells an analysis of it as the server would."""

    def __init__(self, folder, language, chance):
        self.folder, self.chance = folder, chance
        self.projects = [each.files(language) for each in SCENARIOS.values()]
        self.analysis = Analysis(folders=[folder])

    def switch_branch(self):
        for each in self.folder.iterdir():
            shutil.rmtree(each) if each.is_dir() else each.unlink()
        self.files = self.chance.choice(self.projects)
        write(self.folder, self.files)
        self.analysis.refresh()

    def restore_file(self):
        name = self.chance.choice(list(self.files))
        write(self.folder, {name: self.files[name]})
        self.analysis.refresh()

    def save_edit(self):
        name, text = self._edited()
        write(self.folder, {name: text})
        self.analysis.refresh()

    def type_edit(self):
        name, text = self._edited()
        self.analysis.files.buffers[self.folder / name] = Source.from_text(self.folder / name, text)

    def close_buffers(self):
        self.analysis.files.buffers.clear()

    def rename(self):
        """A file or a folder. Renaming it again gives it its old name."""
        for path in self._some(self.folder.rglob("*")):
            old = path.name.removeprefix("old_")
            target = path.with_name(f"old_{old}" if old == path.name else old)
            if not target.is_dir():
                path.replace(target)
        self.analysis.refresh()

    def delete(self):
        for path in self._some(self.folder.rglob("*")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.analysis.refresh()

    def _some(self, paths):
        paths = sorted(paths)
        return self.chance.sample(paths, min(1, len(paths)))

    def _edited(self):
        name, text = self.chance.choice(list(self.files.items()))
        lines = text.splitlines(keepends=True)
        del lines[self.chance.randrange(len(lines))]
        swaps = [("80", "8"), ("Ticket", "Draft"), ("AzureOpenAI", "OpenAI"), ("ask", "tell")]
        texts = [text.replace(*each) for each in swaps if each[0] in text]
        return name, self.chance.choice([*texts, "".join(lines), f"\n\n{text}", text])


@every_language
@pytest.mark.parametrize("seed", [*range(7), 42])
def test_analysis_that_follows_changes_agrees_with_a_cold_one(seed, language, tmp_path):
    chance = random.Random(seed)
    editing = Editing(tmp_path, language, chance)
    changes = [
        *(editing.switch_branch, editing.close_buffers, editing.rename, editing.delete),
        *(editing.restore_file, editing.save_edit, editing.type_edit) * 2,
    ]
    history, results = [], []
    for change in [editing.switch_branch, *chance.choices(changes, k=30)]:
        change()
        history.append(change.__name__)
        cold = Analysis(folders=[tmp_path])
        cold.files.buffers.update(editing.analysis.files.buffers)
        paths = sorted({*filter(lambda e: e.is_file(), tmp_path.rglob("*")), *cold.files.buffers})
        for asked in (chance.sample(paths, min(1, len(paths))), paths):
            results.append(in_full(editing.analysis.check_all(asked)))
            assert results[-1] == in_full(cold.check_all(asked)), history
    assert len(set(map(repr, results))) > 2
