"""Finding the places that may send a schema, and reading each.

`sender` has the shared types. `search` goes through the files, and collects each kind of sender:

- `library_calls`: `client.responses.parse(…)`, and the other calls that `frameworks` declares.
- `opaque_calls`: such a call, where the method's name or the schema cannot be seen.
- `assignments`: `agent.output_type = Ticket`.
- `request_literals`: a request body or a response format that is written as an object.
- `tool_literals`: a tool that is written as an object, outside any request.
- `unsupported_libraries`: a call that promptls cannot read, and so gives a note.
- `sent_to`: a `promptls: sent-to[…]` comment.
"""
