"""The one reader of application code, for Python and JavaScript alike.

    def ask(shape):                                # A wrapper.
        client.responses.parse(text_format=shape)  # A sender, which needs the parameter `shape`.
    ask(Ticket)                                    # A caller. `Ticket` is reported at this site.

Terms:

- Site: a call, literal, function or class in the code.
- Sender: a site that may send a schema to a model.
- Wrapper: a function or class of the project whose parameters decide what a sender sends.
- Call path, or "way" in messages: one caller for each wrapper, from the sender outwards.
- Outcome: what a sender sends on one call path, and which parameters are still needed.
- Note: a request whose schema is unknown. It tells the user what was not checked, and why.

The work, in order. `project` runs steps 3 to 7.

1. `candidates` picks the files worth parsing, by the words in them.
2. `programs`, `python_program` and `javascript_program` set up a language's evaluator.
3. `senders` finds the senders in those files, and reads each with no callers.
4. `wrappers` reads a sender again for each call path. Each result is a `found_item.FoundItem`.
5. `duplicates` drops the less certain result where one schema was found twice.
6. `wrappers.lost_schemas` puts a note on each call whose schema could not be followed.
7. `project` groups the results by the file that supplies each schema.

Apart from these, `schema_under_cursor` evaluates one name for an editor's hover.
"""
