name: Mood of a review
responseFormat: json_schema
jsonSchema: |-
  {
    "name": "mood",
    "strict": true,
    "schema": {
      "type": "object",
      "properties": {
        "mood": { "type": "string", "enum": ["pleased", "mixed", "cross"] }
      },
      "required": ["mood"],
      "additionalProperties": false
    }
  }
messages:
  - role: system
    content: You tell the mood of a review.
  - role: user
    content: "{{review}}"
testData:
  - review: Best kettle I have owned.
  - review: It boils fast, but the lid sticks.
  - review: It leaked on the first day.
