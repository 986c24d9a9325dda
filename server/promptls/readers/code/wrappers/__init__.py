"""Following a sender out through the wrappers around it, to the calls that supply its schema.

`search` runs the search. For each call path:

1. `outcomes` reads the sender, and names the `parameters` that are still needed.
2. `arguments` takes a quick look at what each caller passes for those. `argument_parts` picks out
   the schemas among them.
3. `pruning` skips the callers that would add nothing, and `path_limit` ends a search that is too
   long. Each other caller makes a longer path.
4. `placeholders` drops a `{}` that stands in for a schema, where a path ends.
5. `attribution` decides whether a result is reported in the wrapper or at the caller.

After all searches, `lost_schemas` handles the schemas that could not be followed to a sender.
"""
