"""A static evaluator for JavaScript and TypeScript. It runs nothing.

    const fields = (name) => ({ [name]: { type: "string" } })  // One scope for each call.
    const schema = { properties: fields("city") }
    schema.required = ["city"]  // A plain write, applied when `schema` is read.
    send(schema)

Evaluation starts at the expression that is asked for, here the last `schema`, and works backwards.
A value is either what Node.js would compute, or `Opaque`. Nothing here knows any package: what
comes from one is an `External`, which records how it was reached.

Terms, beside those that `languages.contexts` defines:

- Scope: one execution of a file, function, class body or block, with the values of its names.
  A function's scope is also called a run. The Python evaluator's counterpart is `Frame`.
- Place: the syntax node that makes a value, or a part of some data such as a JSON file.
  Unlike a place in the Python evaluator, it does not include the scope.
- Value: what a node evaluates to. `Opaque` is unknown, and `Either` is one of several options.
- Slot: an argument, item or member. It is evaluated when its value is first read.
- Rest: the uncertain members of an object, as after `...load()` or `...(flag && { a })`.
- Contents: the plain value behind an `External`, where the reader of its package knows it.
- Plain write: `x = …`, `x.key = …`, `x.push(…)`, `x.set(…)` or `Object.assign(x, …)`. Its result
  is computed.
- Mutation: any other change in place. The part that it may reach becomes unknown.
- Guard: a condition that must hold for some code to be reached.
- Budget: the steps and depth that one query may use. Past it, every value is `Opaque`.

The work, in order:

1. Parse. `parsing` builds the tree with one of the `grammars`. `declarations` lists the names of
   each block, `uses` finds where they are used, and `sites` finds calls by their names.
2. Load. `program` is the entry point. It has a `module` for each file. `resolution` finds the
   file that an import names, with `manifests` for what package.json says.
3. Evaluate, within the `budget`. A `scope` looks each node up in `evaluators`, and gets one of
   the `values` or `unknowns` from:
   - `bindings` and `loops` for names;
   - `primitives`, `objects`, `spreads` and `enums` for data;
   - `functions` for the project's calls, cached in `call_results`, and the `standard_library`;
   - `instances` for the project's classes.
4. `guards` leaves out branches that are not taken, and `alternatives` keeps the undecided ones.
5. Apply changes whenever a variable or field is read. `changes` decides which plain writes the
   reader sees, and `writes` applies one. `mutations` finds all other changes, as `changed_paths`.
6. Hand the value out. `expression` wraps it for the readers, and `tracing` converts it to JSON,
   with `literal_cache` for what an edit has not touched.
7. If it depends on parameters, `references` finds the callers. A `context` then repeats steps 3
   to 6 with one caller's arguments.

Apart from these, `call_options` reads a call's options for GenAIScript, `closing` finishes
half-typed text, and `links` reads imports without parsing.

The steps call one another through `Scope`, `Module` and `JavaScriptProgram`, so the modules below
those import them only for annotations.
"""
