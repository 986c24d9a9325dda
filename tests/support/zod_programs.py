"""Seeded programs that define a Zod schema `S`, and what the real packages make of them."""

import json
import os
import random
import subprocess

from promptls.languages.javascript.program import JavaScriptProgram, Packages
from promptls.languages.javascript.resolution import Resolver
from promptls.languages.javascript.tracing import to_traced
from promptls.schemas.zod.chains import Zod
from promptls.text.files import Loader
from support.markers import project
from support.programs import node_project

PACKAGES = {3: "zod3", 4: "zod"}
_NAMES = ["a", "b", "c", "kind", "two words", "é"]
_SHARED_STRING_CHECKS = [
    *(".min(1)", ".min(2, 'short')", ".max(3)", ".max(30)", ".length(2)", ".nonempty()"),
    *(".email()", ".url()", ".uuid()", ".date()", ".regex(/^[a-z]+$/)", ".regex(/^ab/i)"),
    *(".startsWith('a')", ".endsWith('w.b')", ".includes('a/b')", ".regex(/^(?!x)/)"),
]
# Here Zod and JSON Schema are known to disagree on some data, as Zod changes it or is stricter.
_INEXACT_STRING_CHECKS = [
    *(".datetime()", ".datetime({ offset: true, precision: 3 })", ".datetime({ local: true })"),
    *(".time()", ".time({ precision: 0 })", ".duration()", ".cuid()", ".cuid2()", ".ulid()"),
    *(".nanoid()", ".emoji()", ".base64()", ".base64url()", ".jwt()", ".trim()", ".toLowerCase()"),
]
_OWN_STRING_CHECKS = {
    3: [".ip()", ".ip({ version: 'v4' })"],
    4: [".ipv4()", ".ipv6()", ".guid()", ".uuidv7()", ".e164()", ".lowercase()", ".cidrv4()"],
}
_NUMBER_CHECKS = [
    *(".int()", ".min(1)", ".max(10)", ".gt(1)", ".lt(2.5)", ".gte(-3)", ".lte(100)", ".finite()"),
    *(".positive()", ".nonnegative()", ".negative()", ".multipleOf(2)", ".step(5)"),
]
_LEAVES = [
    *("z.string().min(1).pipe(z.string().max(3))", "z.number().max(5).pipe(z.number().int())"),
    *("z.boolean()", "z.null()", "z.literal('a')", "z.literal(1)", "z.literal(true)"),
    *("z.enum(['a', 'b'])", "z.enum(['b', '2', '1'])", "z.nativeEnum({ A: 'a', B: 'b' })"),
    *("z.enum(['a', 'b', 'c']).exclude(['a'])", "z.enum(['a', 'b', 'c']).extract(['c', 'a'])"),
    *("z.nativeEnum({ A: 0, B: 1, 0: 'A', 1: 'B' })", "z.object({ a: z.null() }).keyof()"),
]
_RARE_LEAVES = [
    *("z.unknown().pipe(z.boolean())", "z.string().pipe(z.coerce.number())"),
    *("z.any()", "z.unknown()", "z.never()", "z.date()", "z.bigint()", "z.literal(null)"),
    *("z.coerce.number()", "z.coerce.string()", "z.coerce.boolean()", "z.coerce.date()"),
    *("z.number().safe()", "z.string({ description: 'given' })", "z.custom((v) => !!v)"),
]
_LEAVES_OF_4 = [
    *("z.email()", "z.url()", "z.uuid()", "z.int()", "z.int32().min(1)", "z.iso.date()"),
    *("z.literal(['a', 1])", "z.string().check(z.minLength(1), z.describe('checked'))"),
]
_RARE_LEAVES_OF_4 = [
    *("z.iso.datetime()", "z.iso.time({ precision: -1 })", "z.hostname()", "z.float32()"),
    *("z.json()", "z.stringbool()", "z.hex()", "z.xid()", "z.ksuid()", "z.httpUrl()"),
]
_DEFAULTS = [
    *("z.string().default('a')", "z.number().int().default(1)", "z.number().default(() => 2)"),
    *("z.boolean().default(false)", "z.string().nullable().default(null)"),
    *("z.array(z.string()).default([])", "z.enum(['a', 'b']).optional().default('a')"),
]
_INEXACT_DEFAULTS = ["z.string().min(1).default('')", "z.number().catch(0)"]


class Generator:
    """With `is_exact`, only what takes the same JSON as its meaning does."""

    def __init__(self, seed, major, is_exact=False):
        self.random = random.Random(f"{major} {seed}")
        self.major = major
        self.is_exact = is_exact
        # Half of the programs are like real ones, which most helpers accept.
        self.rarity = 0 if is_exact else self.random.choice([0.02, 0.2])
        self.statements, self.shared, self.ids = [], [], 0

    def program(self):
        for index in range(self.random.randrange(3)):
            name = f"Part{index}"
            self.statements.append(f"const {name} = {self.definition(name, 1)}")
            self.shared.append(name)
        if self.chance(0.2):  # Each call makes a schema of its own, which converters can tell.
            self.statements.append(f"const make = () => {self.schema(1)}")
            self.shared.append("make()")
        root = self.schema(2) if self.chance(0.1) else self.definition("S", 2, is_object=True)
        return "\n".join([*self.statements, f"const S = {root}"])

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, usual, rare=(), only_4=(), rare_4=()):
        if self.major == 4:
            usual, rare = [*usual, *only_4], [*rare, *rare_4]
        return self.random.choice(rare if rare and self.chance(self.rarity) else usual)

    def definition(self, name, depth, is_object=False):
        if not self.chance(0.2):
            return self.object(depth) if is_object or self.chance(0.5) else self.schema(depth)
        use = self.random.choice([".array()", ".nullable()", ".array().describe('more')"])
        fields = self.fields(depth)
        return self.pick(
            [
                f"z.lazy(() => z.object({{ {fields}, next: {name}{use} }}))",
                f"z.object({{ {fields}, next: z.lazy(() => {name}{use}) }})",
                f"z.object({{ {fields}, next: z.lazy(() => {name}){use} }})",
            ],
            only_4=[f"z.object({{ {fields}, get next() {{ return {name}{use} }} }})"],
        )

    def schema(self, depth):
        kinds = [self.string, self.string, self.number, self.leaf]
        if depth > 0:
            kinds += [self.object, self.object, self.array, self.union, self.container]
        is_reused = self.shared and self.chance(0.2)
        schema = self.random.choice(self.shared) if is_reused else self.random.choice(kinds)(depth)
        while self.chance(0.35):
            schema += self.wrapper()
        return schema

    def wrapper(self):
        self.ids += 1
        return self.pick(
            [".optional()", ".nullable()", ".nullable()", ".nullish()", ".describe('said')"] * 2
            + [".array()", ".readonly()", ".brand()"],
            [".refine(() => true)", ".transform((v) => v)", ".or(z.null())", ".pipe(z.any())"],
            only_4=[".meta({ title: 'Title' })", f".meta({{ id: 'Id{self.ids}' }})"],
            rare_4=[
                ".nonoptional()",
                ".meta({ examples: [null], deprecated: true })",
                ".register(z.globalRegistry, { description: 'Registered' })",
            ],
        )

    def string(self, depth):
        rare = _INEXACT_STRING_CHECKS + _OWN_STRING_CHECKS[self.major]
        count = self.random.choice([0, 0, 1, 1, 1 if self.is_exact else 2])
        return "z.string()" + "".join(self.pick(_SHARED_STRING_CHECKS, rare) for _ in range(count))

    def number(self, depth):
        return "z.number()" + "".join(self.random.sample(_NUMBER_CHECKS, self.random.randrange(3)))

    def leaf(self, depth):
        rare = _RARE_LEAVES + _INEXACT_DEFAULTS
        return self.pick(_LEAVES + _DEFAULTS, rare, _LEAVES_OF_4, _RARE_LEAVES_OF_4)

    def array(self, depth):
        size = self.random.choice(["", "", ".min(1)", ".max(2)", ".length(2)", ".min(2).max(3)"])
        return f"z.array({self.schema(depth - 1)}){size}"

    def fields(self, depth, names=None):
        names = names or self.random.sample(_NAMES, self.random.randint(1, 3))
        return ", ".join(f"'{name}': {self.schema(depth - 1)}" for name in names)

    def object(self, depth):
        start = f"z.object({{ {self.fields(depth, ['a', 'b'])} }})"
        if not self.chance(0.35):
            return f"z.object({{ {self.fields(depth)} }})"
        more = f"{{ {self.fields(depth)} }}"
        return self.pick(
            [
                *(f"{start}.extend({more})", f"{start}.merge(z.object({more}))"),
                *(f"{start}.pick({{ b: true }})", f"{start}.omit({{ a: true }})"),
                *(f"{start}.partial()", f"{start}.partial({{ a: true }})", f"{start}.strict()"),
                *(f"z.object({{ ...{start}.shape, ...{more} }})", f"z.strictObject({more})"),
                *(f"{start}.describe('first').extend({more})", f"{start}.passthrough().strip()"),
                f"z.object({{ c: {start}.shape.a }})",
            ],
            [f"{start}.partial().required()", f"{start}.passthrough()"],
            rare_4=[f"z.looseObject({more})"],
        )

    def union(self, depth):
        first, second = self.schema(depth - 1), self.schema(depth - 1)
        tagged = [
            f"z.object({{ tag: z.literal('{tag}'), {self.fields(depth)} }})" for tag in ("a", "b")
        ]
        return self.pick(
            [
                *(f"z.union([{first}, {second}])", f"z.union([{', '.join(tagged)}])"),
                *(f"z.discriminatedUnion('tag', [{', '.join(tagged)}])", f"{first}.or({second})"),
                *("z.union([z.string(), z.number()])", "z.union([z.literal('a'), z.literal(2)])"),
            ],
            rare_4=[f"z.xor([{first}, {second}])"],
        )

    def container(self, depth):
        if not self.is_exact and not self.chance(self.rarity * 4):
            return self.array(depth)
        inner = self.schema(depth - 1)
        left, right = (f"z.object({{ {self.fields(depth, names)} }})" for names in ("ab", "cd"))
        return self.pick(
            [
                *(f"z.tuple([{inner}, z.number()])", f"z.tuple([z.string()]).rest({inner})"),
                *(f"z.record(z.string(), {inner})", "z.record(z.enum(['a', 'b']), z.number())"),
                *(f"z.record(z.string().min(2), {inner})", f"{left}.and({right})"),
                *(f"{left}.catchall(z.number())", f"{left}.passthrough()"),
                f"z.intersection({left}, z.union([{right}, z.object({{ e: z.null() }})]))",
            ],
            [
                *(f"z.set({inner})", f"z.preprocess((v) => v, {inner})", f"{left}.and({left})"),
                *(f"z.intersection({self.schema(depth - 1)}, {inner})", f"z.optional({inner})"),
                f"{left}.describe('left').and({right}.partial())",
            ],
            only_4=[f"z.partialRecord(z.enum(['a', 'b']), {inner})"],
            rare_4=[f"z.record(z.number(), {inner})", "z.string().prefault('a')"],
        )


def programs(major, count, is_exact=False):
    """`PROMPTLS_SEEDS=first:last` tries others than the first few."""
    seeds = range(*map(int, os.environ.get("PROMPTLS_SEEDS", f"0:{count}").split(":")))
    return [Generator(seed, major, is_exact).program() for seed in seeds]


def meaning_of(source, package="zod"):
    """That of the `S` which the source defines."""
    analysis, path = project(f"import * as z from '{package}'\n{source}", "schema.ts")
    loader = Loader(analysis.files)
    resolver = Resolver(loader)
    zod = Zod(resolver.manifests)
    module = JavaScriptProgram(resolver, Packages(plain_value_of=zod.plain_value_of)).module(
        loader.find(path)
    )
    return to_traced(module.variable("S"), zod.convert)


def ask_node(programs, imports=None, setup="", calls=None):
    """Each program is `{zod: its package, source, data to parse}`."""
    question = {
        "programs": programs,
        "imports": imports or {},
        "setup": setup,
        "calls": calls or {},
    }
    command = {"args": ["node", "zod_oracle.mjs"], "cwd": node_project()}
    done = subprocess.run(**command, input=json.dumps(question).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)
