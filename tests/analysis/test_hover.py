from promptls.analysis import navigation, preview
from promptls.analysis.cursor import Cursor
from promptls.analysis.workspace import Workspace
from support.markers import cursor, project


def at_cursor(text, ask, **settings):
    analysis, _ = project(text, **settings)
    path, offset = cursor(text)
    return ask(Workspace(analysis).reports_on(path), Cursor(analysis.files.read(path), offset))


def hover(text, **settings):
    return at_cursor(text, preview.hover, **settings)


SCRIPT = """
const boat = { type: "object", properties: { name: { type: "string", maxLength: 9 } } }
const schema = defSchema("BOAT", boat)
$`Fill in ${schema}.`
"""
BOAT = "type BOAT = {\n    // maxLength: 9\n    name?: string\n}"


def with_cursor(text, before):
    assert before in text
    return text.replace(before, before + "$0", 1)


def test_type_shows_on_everything_that_stands_for_the_schema():
    for before in ['defSchema("BO', "const bo", '"BOAT", bo', "const boat = {", "${sch"]:
        assert hover(with_cursor(SCRIPT, before)).code == BOAT, before


def test_property_shows_its_own_type():
    assert hover(with_cursor(SCRIPT, "{ na")).code == "// maxLength: 9\ntype name = string"


def test_nothing_shows_elsewhere():
    assert hover(with_cursor(SCRIPT, "Fill")) is None


def test_note_tells_how_it_is_sent_and_who_accepts_it():
    [note] = hover(
        """
        import { z } from "zod"
        script({ responseSchema: z.object({ na$0me: z.string().max(9) }) })
        """
    ).notes
    accepted, rejected = note.split(";")
    assert accepted.startswith("Sent as a strict response format. The whole schema is accepted by")
    assert "Azure" in rejected


def test_keyword_tells_who_accepts_it():
    shown = hover(with_cursor(SCRIPT, "maxLen"))
    [rejected] = [line for line in shown.notes[-1].splitlines() if "Rejected" in line]
    assert (shown.code, shown.span.text) == ("", "maxLength")
    assert "Azure" in rejected


def test_imported_schema_shows_in_its_own_file():
    shown = hover(
        """
        //- a.genai.mjs
        import { boat } from "./shapes.mjs"
        defSchema("BOAT", boat)
        //- shapes.mjs
        export const boat = { type: "object", properties: { cr$0ew: { type: "boolean" } } }
        """
    )
    assert shown.code == "type crew = boolean"


def test_reference_leads_to_its_definition_in_any_file():
    text = """
        //- a.json
        {"type": "object", "properties": {"a": {"$ref": "%s#/$defs/$0Hull"}}, "$defs": {"Hull": {}}}
        //- b.yaml
        $defs:
          Hull: {type: string}
        """
    for file, name, token in [("", "a.json", '"Hull"'), ("b.yaml", "b.yaml", "Hull")]:
        span = at_cursor(text % file, navigation.definition)
        assert (span.source.path.name, span.text) == (name, token)


def test_mention_in_a_prompt_leads_to_its_schema():
    text = 'defSchema("BOAT", { type: "array" })\n$`Use a fence with schema=BO$0AT.`'
    assert at_cursor(text, navigation.definition).text == '"BOAT"'


def test_reference_leads_to_the_schema_that_has_its_id():
    text = """
        //- a.json
        {"type": "array", "items": {"$ref": "hu$0ll"}, "$defs": {"Hull": {"$id": "hull"}}}
        """
    assert at_cursor(text, navigation.definition).text == '"Hull"'
