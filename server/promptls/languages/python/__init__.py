"""A static evaluator for Python. It runs nothing, and what it cannot prove is `Opaque`.

    def fields(name):
        return {name: {"type": "string"}}  # One frame for each call, with its own `name`.
    schema = {"properties": fields("city")}
    schema["required"] = ["city"]          # A change, applied when `schema` is read.
    send(schema)

Evaluation starts at the expression that is asked for, here the last `schema`, and works backwards.
Statements are not run in order, and a prompt that nobody asks for costs nothing.

Terms, beside those that `languages.contexts` defines:

- Frame, or run: one execution of a module, function or comprehension. It holds the arguments and
  caches the value of each node.
- Place: a syntax node together with the frame in which it is evaluated.
- Use: the place that reads a value. An unknown value is reported there.
- Value: what a place evaluates to. `Opaque` is unknown, `External` comes from a package, and
  `Either` is one of several options.
- Slot: an argument, item or member. It is evaluated when its value is first read.
- Gap: a slot in a list that stands for an unknown number of items, as `*load()` does.
- Rest: the members of a dictionary that cannot be seen, as after `**load()`.
- Binding: a target, parameter, import or definition that gives a variable a value.
- Change, or mutation: code that alters a list or dictionary in place.
- Guard: a condition that must hold for some code to be reached.
- Budget: the steps that one query may `spend`. Past it, every value is `Opaque`.

The work, in order:

1. Parse. `parsing` builds the tree, with `partial_parsing` after an edit and `lexing` around
   syntax errors. `parents` and `scopes` index it, and `sites` finds calls by their names.
2. Load. `program` is the entry point. It has a `module` for each file, which resolves imports.
3. Evaluate. A `frame` looks each node up in `evaluators`, and gets one of the `values` from:
   - `variables` and `loops` for names, and `attributes` for `owner.name`;
   - `containers` and `operators` for displays, subscripts and arithmetic;
   - `calls`, which goes into the project's `functions` or models the `standard_library`;
   - `classes`, `class_assignments` and `instances` for the project's classes.
4. Leave out branches that are not taken: `guards` and `narrowing`.
5. Apply changes whenever a variable or attribute is read. `mutations` finds them, `changes`
   decides which the reader sees, and `writes` applies one. `setters` recognises `register(tool)`.
6. Hand the value out. `expression` wraps it for the readers, `tracing` converts it to JSON, and
   `dependence` names the parameters that would make an unknown part known.
7. If there are such parameters, `references` finds the callers, with help from `class_loaders`.
   A `context` then repeats steps 3 to 6 with one caller's arguments.

Apart from these, `referents` serves the editor's cursor, `closing` finishes half-typed text,
`links` reads imports without parsing, `wraps` finds a wrapper's function, and `requirements` reads
which release of a package a project asks for.

The steps call one another through `Frame`, `Module` and `PythonProgram`, so the modules below those
import them only for annotations.
"""
