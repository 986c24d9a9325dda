import pytest

from support.fixing import check_declined, check_fix


def script(field, before="", package="zod"):
    return f'import {{ z }} from "{package}"\n{before}\ndefSchema("A", z.object({{ {field} }}))\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("z.string().optional()", "z.string().nullable()"),
        ("z.string().nullish().describe('x')", "z.string().nullable().describe('x')"),
        ("z.string().optional().nullable()", "z.string().nullable()"),
        ("z.number().optional().default(1)", "z.number().nullable()"),
        ("z.optional(z.string())", "z.nullable(z.string())"),
        ("z.string().nullable().array().optional()", "z.string().nullable().array().nullable()"),
        ("z.looseObject({ b: z.string() })", "z.strictObject({ b: z.string() })"),
        ("z.object({ b: z.string() }).passthrough()", "z.object({ b: z.string() }).strict()"),
        ("z.string().max(9)", 'z.string().describe("At most 9 characters.")'),
        (
            "z.string().min(1).max(9).nullable().describe(`A name`)",
            "z.string().nullable().describe(`A name. At least 1 character. At most 9 characters.`)",
        ),
        (
            "z.string().max(9).meta({ description: 'A name.' })",
            "z.string().meta({ description: 'A name. At most 9 characters.' })",
        ),
        (
            "z.string().max(9).trim().array()",
            'z.string().trim().describe("At most 9 characters.").array()',
        ),
        (
            "z.string().length(2)",
            'z.string().describe("At least 2 characters. At most 2 characters.")',
        ),
        ("z.url()", 'z.string().describe("A valid uri.")'),
        ("z.iso.date()", 'z.string().describe("A valid date.")'),
        ("z.xor([z.string(), z.number()])", "z.union([z.string(), z.number()])"),
    ],
)
def test_chains(before, after):
    check_fix(script(f"a: {before}"), script(f"a: {after}"), strict=True)


def test_a_tall_chain_keeps_its_lines_and_comments():
    check_fix(
        """
        import { z } from "zod"
        defSchema("A", z.object({
          a: z
            .string() // text
            .max(9)
            .optional(), // for now
        }))
        """,
        """
        import { z } from "zod"
        defSchema("A", z.object({
          a: z
            .string() // text
            .nullable()
            .describe("At most 9 characters."), // for now
        }))
        """,
        strict=True,
    )


def test_a_shared_constant_stays_optional():
    shared = 'export const note = z.string().optional().describe("A note")'
    after = 'note: note.unwrap().nullable().describe("A note")'
    check_fix(script("note", shared), script(after, shared), strict=True)


def test_a_constant_with_one_use_is_edited_where_it_is():
    check_fix(
        script("note", "const note = z.string().optional()"),
        script("note", "const note = z.string().nullable()"),
        strict=True,
    )


def test_partial_has_no_fix():
    text = script("a: z.object({ b: z.string() }).partial()")
    check_declined(text, "optional-property", strict=True)


def test_a_check_is_not_taken_from_others_who_use_it():
    text = script('a: short.describe("One")', "const short = z.string().max(9)")
    check_declined(text, "unsupported-keyword", strict=True)
