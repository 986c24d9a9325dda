from support.fixing import check_declined, check_fix

FILE = {"name": "shape.schema.yaml", "strict": True}


def test_blocks_keep_their_comments():
    check_fix(
        """
        type: object
        properties:
          note:
            type: string  # free text
            maxLength: 40  # the column's width
            description: A remark
          mood:
            # Only these two.
            type: string
            enum: [up, down]  # in this order
          next:
            $ref: '#'
          box:
            type: object
            properties:
              id: {type: string}
        required:
          - note  # always

        # The end.
        """,
        """
        type: object
        properties:
          note:
            type: string  # free text
            # the column's width
            description: A remark. At most 40 characters.
          mood:
            # Only these two.
            anyOf:
              - type: string
                enum: [up, down]  # in this order
              - type: 'null'
          next:
            anyOf:
              - $ref: '#'
              - type: 'null'
          box:
            type: [object, 'null']
            properties:
              id: {type: [string, 'null']}
            required: [id]
            additionalProperties: false
        required:
          - note  # always
          - mood
          - next
          - box
        additionalProperties: false

        # The end.
        """,
        **FILE,
    )


def test_what_yaml_misreads_is_quoted():
    check_fix(
        """
        type: object
        properties:
          nothing:
            type: null
          no:
            type: boolean
        required: [nothing]
        additionalProperties: false
        """,
        """
        type: object
        properties:
          nothing:
            type: "null"
          no:
            type: [boolean, "null"]
        required: [nothing, "no"]
        additionalProperties: false
        """,
        **FILE,
    )


def test_each_kind_of_description_is_continued():
    check_fix(
        """
        type: object
        additionalProperties: false
        required: [a, b, c]
        properties:
          a:
            description: |
              Two
              lines.
            type: string
            maxLength: 1
          b: {type: string, description: 'It''s short', maxLength: 2}
          c:
            anyOf:
            - format: uri
              description: A link
              type: string
        """,
        """
        type: object
        additionalProperties: false
        required: [a, b, c]
        properties:
          a:
            description: |
              Two
              lines. At most 1 character.
            type: string
          b: {type: string, description: 'It''s short. At most 2 characters.'}
          c:
            anyOf:
            - description: A link. A valid uri.
              type: string
        """,
        **FILE,
    )


def test_a_list_that_loses_its_last_item_stays_a_list():
    check_fix(
        "type: object\nrequired:\n- ghost\nproperties: {}\nadditionalProperties: false\n",
        "type: object\nrequired: []\nproperties: {}\nadditionalProperties: false\n",
        **FILE,
    )


def test_a_block_that_ends_in_an_alias_is_extended_after_it():
    check_fix(
        """
        type: object
        required: [a, b]
        properties:
          a: &text
            type: string
          b: *text
        """,
        """
        type: object
        required: [a, b]
        properties:
          a: &text
            type: string
          b: *text
        additionalProperties: false
        """,
        **FILE,
    )


def test_shared_nodes_are_not_made_nullable():
    text = """
        type: object
        required: []
        properties:
          a: &text {type: string}
          b: *text
          <<: {c: {type: string}}
        """
    check_declined(text, "optional-property", **FILE)


def test_front_matter():
    check_fix(
        """
        ---
        responseFormat:
          name: a mood
          strict: true
          schema:
            type: object
            properties: {}
        ---
        type: object
        """,
        """
        ---
        responseFormat:
          name: a_mood
          strict: true
          schema:
            type: object
            properties: {}
            additionalProperties: false
        ---
        type: object
        """,
        name="mood.genai.md",
    )
