"""The commonest ways to get a schema refused, each found on the token that causes it."""

import textwrap

from support.markers import check

IMPORTS = """\
from typing import Any, Generic, Literal, TypeVar
import anthropic, openai
from google import genai
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, RootModel
"""
RAW = """
definition = {"name": "n", "strict": True, "schema": Reply.model_json_schema()}
openai.OpenAI().responses.create(text={"format": {"type": "json_schema", **definition}})
"""
PARSE = "openai.OpenAI().chat.completions.parse(response_format=Reply)"
CLAUDE = "anthropic.Anthropic().messages.parse(output_format=Reply)"
CLAUDE_RAW = """
format = {"type": "json_schema", "schema": Reply.model_json_schema()}
anthropic.Anthropic().messages.create(output_config={"format": format})
"""
GEMINI = "genai.Client(vertexai=False).models.generate_content(config={'response_schema': Reply})"


def sent(models, call):
    return check(IMPORTS + textwrap.dedent(models) + call, "app.py")


def unmarked(models):
    return "\n".join(line for line in models.split("\n") if "^" not in line)


def test_optional_fields():
    models = """
        class Reply(BaseModel, extra="forbid"):
            note: str | None = None
            #                  ^^^^ optional-property
            tags: list[str] = Field(default_factory=list)
            #                       ^^^^^^^^^^^^^^^^^^^^ optional-property
    """
    sent(models, RAW)
    sent(unmarked(models), PARSE)
    sent(unmarked(models), CLAUDE_RAW)


def test_objects_left_open():
    models = """
        class Cat(BaseModel):
        #     ^^^ open-object
            name: str
        class Reply(BaseModel, extra="forbid"):
            pet: Cat | int
    """
    sent(models, RAW)
    sent(unmarked(models), PARSE)
    sent(
        """
        class Reply(BaseModel):
            model_config = ConfigDict(extra="allow")
            #                         ^^^^^^^^^^^^^ open-object
            name: str
        """,
        PARSE,
    )


def test_maps():
    models = """
        class Reply(BaseModel):
            prices: dict[str, float]
            #       ^^^^^^^^^^^^^^^^ RULE
    """
    sent(models.replace("RULE", "unsupported-map"), PARSE)
    sent(models.replace("RULE", "meaning-lost"), CLAUDE)
    sent(models.replace("RULE", "helper-throws"), GEMINI)


def test_discriminated_unions():
    models = """
        class Cat(BaseModel, extra="forbid"):
            kind: Literal["cat"]
        class Dog(BaseModel, extra="forbid"):
            kind: Literal["dog"]
        class Reply(BaseModel, extra="forbid"):
            pet: Cat | Dog = Field(discriminator="kind")
            #                      ^^^^^^^^^^^^^ RULE
    """
    sent(models.replace("RULE", "unsupported-keyword"), RAW)
    sent(models.replace("RULE", "helper-throws"), GEMINI)
    sent(unmarked(models), PARSE)
    sent(unmarked(models), CLAUDE)


def test_switching_to_anthropic():
    models = """
        class Reply(BaseModel, extra="forbid"):
            stars: int = Field(ge=1)
            #                  ^^ unsupported-keyword
            tags: list[str] = Field(max_length=3)
            #                       ^^^^^^^^^^ unsupported-keyword
    """
    sent(models, CLAUDE_RAW)
    sent(unmarked(models), CLAUDE)
    sent(unmarked(models), PARSE)


def test_string_helpers():
    sent(
        """
        class Reply(BaseModel):
            link: HttpUrl
            #     ^^^^^^^ unsupported-format
            code: str = Field(pattern=r"(?=a)")
            #                 ^^^^^^^^^^^^^^^^ unsupported-pattern
        """,
        PARSE,
    )


def test_untyped_values_and_tuples():
    sent(
        """
        class Reply(BaseModel):
            things: list
            #       ^^^^ missing-type
            point: tuple[int, int]
            #      ^^^^^^^^^^^^^^^ missing-items
        """,
        PARSE,
    )
    sent(
        """
        class Reply(BaseModel):
            anything: Any
            #         ^^^ helper-throws
        """,
        CLAUDE,
    )


def test_keywords_beside_a_reference():
    models = """
        class Place(BaseModel, extra="forbid"):
            city: str
        class Reply(BaseModel, extra="forbid"):
            home: Place = Field(description="Where they live")
            #                   ^^^^^^^^^^^ ref-siblings
    """
    sent(models, RAW)
    sent(unmarked(models), PARSE)


def test_a_wrong_root_or_name():
    sent(
        """
        class Reply(RootModel[list[str]]): ...
        #                     ^^^^^^^^^ invalid-root
        """,
        PARSE,
    )
    sent(
        """
        T = TypeVar("T")
        class Page(BaseModel, Generic[T]):
            items: list[T]
        openai.OpenAI().responses.parse(text_format=Page[int])
        #                                           ^^^^^^^^^ invalid-name
        openai.OpenAI().responses.parse(text_format=list[Page[int]])
        #                                           ^^^^^^^^^^^^^^^ helper-throws
        """,
        "",
    )


def test_complexity_budgets():
    fields = "".join(f"    f{n}: int | None\n" for n in range(17))
    sent("class Reply(BaseModel):\n#     ^^^^^ limit-exceeded\n" + fields, CLAUDE)


def test_a_type_that_pydantic_cannot_express():
    sent(
        """
        class Money: ...
        class Reply(BaseModel, arbitrary_types_allowed=True):
            price: Money
            #      ^^^^^ helper-throws
        """,
        PARSE,
    )


def test_a_finding_lands_in_the_file_that_defines_the_field():
    report = check(
        """
        //- app/main.py
        from openai import AzureOpenAI
        from .models import Reply
        AzureOpenAI().responses.parse(text_format=Reply)
        //- app/models.py
        from pydantic import BaseModel, Field
        class Reply(BaseModel):
            título: str = Field("é🙂", max_length=3)
            #                         ^^^^^^^^^^ unsupported-keyword
        """
    )
    assert report.findings[0].related[0].span.source.path.name == "main.py"
