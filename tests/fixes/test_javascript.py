from support.fixing import check_declined, check_fix


def test_comments_quotes_and_trailing_commas_are_kept():
    check_fix(
        """
        defSchema('a note', {
          type: 'object',
          properties: {
            text: {
              type: 'string', // free text
              descripton: `What it's about`,
              maxLength: 40 // the column's width
            },
            'due-on': { type: 'string' } as const,
          },
          required: [
            'text', // always
          ], // more to come
        })
        """,
        """
        defSchema('a_note', {
          type: 'object',
          properties: {
            text: {
              type: 'string', // free text
              description: `What it's about. At most 40 characters.`
              // the column's width
            },
            'due-on': { type: ['string', 'null'] } as const,
          },
          required: [
            'text', // always
            'due-on',
          ], // more to come
          additionalProperties: false,
        })
        """,
        name="note.genai.mts",
        strict=True,
    )


def test_a_shared_constant_becomes_nullable_only_where_it_is_optional():
    check_fix(
        """
        const text = { type: "string" }
        const NEEDED = ["a"]
        defSchema("A", { type: "object", properties: { a: text, text }, required: NEEDED })
        defSchema("B", { type: "object", properties: { a: text }, required: NEEDED })
        """,
        """
        const text = { type: "string" }
        const NEEDED = ["a"]
        defSchema("A", { type: "object", properties: { a: text, text: { anyOf: [text, { type: "null" }] } }, required: [...NEEDED, "text"], additionalProperties: false })
        defSchema("B", { type: "object", properties: { a: text }, required: NEEDED, additionalProperties: false })
        """,  # noqa: E501
        strict=True,
    )


def test_shared_properties_are_overridden_at_their_use():
    check_fix(
        """
        const common = { id: { type: "string" } }
        const base = { type: "object", additionalProperties: false }
        defSchema("A", { ...base, properties: common, required: ["id"] })
        defSchema("B", { ...base, properties: common })
        defSchema("C", { ...base, properties: { ...common } })
        defSchema("D", {
          ...base,
          properties: { ...common, size: { type: "number" } },
          required: Object.keys(common),
        })
        """,
        """
        const common = { id: { type: "string" } }
        const base = { type: "object", additionalProperties: false }
        defSchema("A", { ...base, properties: common, required: ["id"] })
        defSchema("B", { ...base, properties: { ...common, id: { type: ["string", "null"] } }, required: ["id"] })
        defSchema("C", { ...base, properties: { ...common, id: { type: ["string", "null"] } }, required: ["id"] })
        defSchema("D", {
          ...base,
          properties: { ...common, size: { type: ["number", "null"] } },
          required: [...Object.keys(common), "size"],
        })
        """,  # noqa: E501
        strict=True,
    )


def test_constants_with_one_use_are_edited_where_they_are():
    check_fix(
        """
        const properties = { id: { type: "string" } }
        const required = []
        defSchema("A", { type: "object", properties, required })
        """,
        """
        const properties = { id: { type: ["string", "null"] } }
        const required = ["id"]
        defSchema("A", { type: "object", properties, required, additionalProperties: false })
        """,
        strict=True,
    )


def test_the_arguments_of_a_helper_are_edited_in_its_call():
    check_fix(
        """
        const object = (properties, required) => ({ type: "object", properties, required })
        const text = (description) => ({ type: "string", description, maxLength: 9 })
        defSchema("A", object({ a: text("One."), b: text("Two.") }, ["a"]))
        """,
        """
        const object = (properties, required) => ({ type: "object", properties, required, additionalProperties: false })
        const text = (description) => ({ type: "string", description: description + " At most 9 characters." })
        defSchema("A", object({ a: text("One."), b: { anyOf: [text("Two."), { type: "null" }] } }, ["a", "b"]))
        """,  # noqa: E501
        strict=True,
    )


def test_a_helper_is_not_tied_to_one_of_its_calls():
    text = """
        const object = (properties) => ({ type: "object", properties })
        const text = (most) => ({ type: "string", maxLength: most })
        defSchema("A", object({ a: text(3) }))
        """
    check_declined(text, "optional-property", strict=True)
    check_declined(text, "unsupported-keyword", strict=True)


def test_a_constraint_is_not_taken_from_others_who_spread_it():
    text = """
        const short = { type: "string", maxLength: 9 }
        defSchema("A", { type: "object", properties: { a: { ...short, description: "One" } } })
        """
    check_declined(text, "unsupported-keyword", strict=True)


def test_a_key_that_a_list_was_made_from_is_not_removed():
    text = """
        const more = { "a": 1, "ghost": 2 }
        const properties = { a: { type: "string" } }
        defSchema("A", { type: "object", properties, required: [...Object.keys(more)] })
        """
    check_declined(text, "undeclared-required", strict=True)


def test_a_computed_name_is_not_frozen():
    check_declined('const n = 1; defSchema(`step ${n}`, { type: "string" })', "invalid-name")


def test_imported_files_are_fixed():
    check_fix(
        """
        //- main.genai.mjs
        import shape from "./shape.json" with { type: "json" }
        import { size } from "./size.mjs"
        defSchema("A", { anyOf: [shape, size] })
        //- shape.json
        { "type": "strin" }
        //- size.mjs
        const kind = 'int'
        export const size = { type: kind }
        """,
        """
        //- main.genai.mjs
        import shape from "./shape.json" with { type: "json" }
        import { size } from "./size.mjs"
        defSchema("A", { anyOf: [shape, size] })
        //- shape.json
        { "type": "string" }
        //- size.mjs
        const kind = 'integer'
        export const size = { type: kind }
        """,
    )


def test_a_shorthand_gains_no_field():
    check_fix(
        'script({ responseSchema: { city: "", note: { type: "string", maxLength: 9 } } })',
        'script({ responseSchema: { city: "", note: { type: "string", '
        'description: "At most 9 characters." } } })',
    )
    tool = 'defTool("find", "Finds.", { city: "", note: { type: "string" } }, () => {})'
    check_declined(tool, "open-object", strict=True)
    check_declined(tool, "optional-property", strict=True)
