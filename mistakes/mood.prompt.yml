responseFormat: json_schema
jsonSchema: |-
  {
    "name": "mood of a review",
    "strict": true,
    "schema": {
      "type": "object",
      "properties": { "mood": { "type": "string" } },
      "required": ["mood"]
    }
  }
messages:
  - role: user
    content: Tell the mood of "It leaked".
