"""Whatever the evaluator claims to know of a generated program, Node.js must compute too."""

import json
import random
import subprocess

from support.javascript import MORE, UNKNOWN, evaluated
from support.programs import node_project

RUN_EACH = """
const { stripTypeScriptTypes } = require("node:module")
const run = (code) => {
  const plain = stripTypeScriptTypes(code, { mode: "transform" })
  try {
    return JSON.stringify(new Function(`"use strict"; ${plain}; return result`)())
  } catch {
    return null
  }
}
console.log(JSON.stringify(JSON.parse(require("node:fs").readFileSync(0, "utf8")).map(run)))
"""

# `#kind` stands for another expression. Each object has a `list` and a `part`, to be changed.
FORMS = {
    "text": [
        r'"a"', r"'b\'\x41\u{1F600}\n'", '"é 日本"', '""', '" 7 "', "`t${#text}-${#number}`",
        "(#text + #text)", "(#text + #number)", "#text.toUpperCase()", "#text.trim()",
        "#list.join(#text)", "String(#flag)", "(#flag ? #text : #text)", "(#text || #text)",
        "(typeof #any)", r"String.raw`\d${#text}`", "Level[2]", "Colour.Red", "(#text as string)",
        'new RegExp("a/b[/]").source',
    ],
    "number": [
        "0", "7", "2.50", "0x1F", "1_000", "1e3", "(-#number)", "(#number + #number)",
        "(#number * #number)", "(#number / 4)", "(#number % 3)", "#list.length", "#text.length",
        "Level.High", "(#object.missing ?? #number)", "(#list[9]?.length ?? 1)",
    ],
    "flag": [
        "true", "false", "(!#any)", "(#number < #number)", "(#text === #text)", "(#any == null)",
        "(#flag && #flag)", "#list.includes(#text)", "Array.isArray(#any)", "(#number !== #flag)",
    ],
    "list": [
        "[#text, #text]", "[#text]", "[]", "[...#list, #text]", "Object.keys(#object)",
        "#list.map((item, i) => item + i)", "#list.filter((item) => item !== #text)",
        "#list.concat(#list, #text)", "#list.slice(1)", "#list.slice(-2, 5)", '#text.split(" ")',
        "Object.values(Colour)", "Object.keys(Level)", "#object.list", "rest(#text, #text, #text)",
        "#list.flatMap((item) => [item, #text])", "#list.filter(Boolean)",
    ],
    "object": [
        "({ list: #list, part: { n: #number } })", "({ list: [#text], part: {}, b: #any, 2: 1 })",
        "({ ...#object, a: #any })", "({ a: 1, ...#object })", "({ ...#object, [`k${#text}`]: 1 })",
        "({ ...#object, ...(#flag && { c: #any }) })", "({ ...#object, part: #object })",
        "({ ...#object, b: undefined })", "(#object satisfies object)", "same(#object)",
        "Object.assign({}, #object, { d: #any })", "wrap(#any)", "wrap(#any, { list: #list })",
        "Object.fromEntries(Object.entries(#object).map(([key, value]) => [key, value]))",
        "JSON.parse(JSON.stringify(#object))", "pick(#flag, #object)",
        "structuredClone({ list: #list, part: {} })",
        "#list.reduce((all, item) => ({ ...all, [`k${item}`]: #number }), #object)",
    ],
}  # fmt: skip
DECLARATIONS = [
    ("object", "const @ = #object"), ("object", "let @ = #object"), ("list", "const @ = #list"),
    ("text", "var @ = #text"), ("number", "const @: number = #number"),
    ("list", "const { list: @ } = #object"), ("object", "const { a: _@, ...@ } = #object"),
    ("text", "const [, @ = #text] = #list"), ("list", "const [_@, ...@] = #list"),
    ("text", "const @ = (() => { const same = #text; { const same = 1 } return same })()"),
]  # fmt: skip
CHANGES = [
    "#object.a = #text", "delete #object.b", "#object.part.n = #number", "#list.push(#text)",
    "#list.reverse()", "Object.assign(#object, { e: 1 })", "close(#object)", "closeAll(#object)",
    "#object.list[0] = #text", "for (const each of [#object]) each.f = 1",
    "[#object].forEach((each) => { each.part.g = 1 })", "({ a: #object.h } = { a: 1 })",
    "{ const holder = { held: #object }; holder.held.i = 1 }",
    "{ let other; other = #list; other.pop() }",
    "{ const { part } = #object; part.j = 1 }", "{ const get = () => #object; get().k = 1 }",
]  # fmt: skip
PRELUDE = """
enum Colour { Red = "red", Green = "green" }
enum Level { Low = 1, Middle, High = 2 * 5 }
const same = <T,>(value: T) => value
const rest = (_: string, ...others: string[]) => others
function wrap(inner: any, { list = ["x"] } = {}) { const part = { inner }; return { list, part } }
function pick(first: boolean, one: any) { if (first) { return one } else return wrap(0) }
function close(node: any) { node.closed = true }
function closeAll(node: any) { node.closed = true; if (node.part) closeAll(node.part) }
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = {kind: [] for kind in FORMS}

    def program(self, changes):
        lines = [PRELUDE]
        for index in range(6):
            kind, form = self.random.choice(DECLARATIONS)
            lines.append(self.fill(form.replace("@", f"v{index}"), depth=3))
            self.names[kind].append(f"v{index}")
        lines += (self.fill(self.random.choice(CHANGES), depth=1) for _ in range(changes))
        names = [name for each in self.names.values() for name in each]
        return ";\n".join([*lines, f"const result = {{ {', '.join(names)} }}"])

    def fill(self, form, depth):
        first, *others = form.split("#")
        for piece in others:
            kind = next(each for each in (*FORMS, "any") if piece.startswith(each))
            first += self.expression(kind, depth) + piece.removeprefix(kind)
        return first

    def expression(self, kind, depth):
        kind = self.random.choice(list(FORMS)) if kind == "any" else kind
        if self.names[kind] and self.random.random() < (0.9 if depth <= 1 else 0.3):
            return self.random.choice(self.names[kind])
        return self.fill(self.random.choice(FORMS[kind][: None if depth > 0 else 1]), depth - 1)


def agrees(claimed, real):
    if claimed == UNKNOWN:
        return True
    if isinstance(claimed, dict) and isinstance(real, dict):
        keys = [key for key, each in claimed.items() if each != UNKNOWN]
        is_in_order = [key for key in real if key in keys] == keys
        has_right_keys = MORE in claimed or (is_in_order and real.keys() <= claimed.keys())
        return has_right_keys and all(
            key in real and agrees(claimed[key], real[key]) for key in keys
        )
    if isinstance(claimed, list) and isinstance(real, list):
        known = claimed[: claimed.index(UNKNOWN)] if UNKNOWN in claimed else claimed
        has_right_length = (
            len(real) >= len(known) if UNKNOWN in claimed else len(real) == len(known)
        )
        return has_right_length and all(map(agrees, known, real))
    return claimed == real and isinstance(claimed, bool) == isinstance(real, bool)


def compare(programs):
    """Each program's claimed value, once it is seen to agree with the real one."""
    command = ["node", "--no-warnings", "--input-type=commonjs", "--eval", RUN_EACH]
    node_project()
    output = subprocess.check_output(command, input=json.dumps(programs), encoding="utf-8")
    claims = []
    for program, real in zip(programs, json.loads(output), strict=True):
        if real is not None:
            claims.append(evaluated(program))
            assert agrees(claims[-1], json.loads(real)), f"{program}\n{claims[-1]}\n{real}"
    assert len(claims) > 0.9 * len(programs)
    return claims


def test_pure_programs_have_the_value_that_node_gives():
    claims = compare([Generator(seed).program(changes=0) for seed in range(300)])
    assert sum(UNKNOWN not in str(each) for each in claims) > 0.95 * len(claims)


def test_nothing_false_is_claimed_of_programs_that_change_their_values():
    claims = compare([Generator(seed).program(changes=2) for seed in range(400)])
    assert sum(UNKNOWN in str(each) for each in claims) > 0.5 * len(claims)
