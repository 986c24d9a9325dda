"""What a script may not do, and the flags that let it."""

import json
import sys

import pytest

from support.file_server import FileServer
from support.model_server import KEY, ModelServer, environment_without_models

ATTEMPT = """
import fs from "node:fs"
import { createRequire } from "node:module"
const require = createRequire(import.meta.url)
const asJson = { with: { type: "json" } }
const inWorker = (code) => new Promise((resolve, reject) => {
  const text = `try { postMessage({ value: await ${code} }) }
    catch (error) { postMessage({ error }) }`
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(text)}`, { type: "module" })
  worker.onmessage = ({ data }) => data.error ? reject(data.error) : resolve(data.value)
})
for (const attempt of [ATTEMPTS]) {
  try { show(`got ${JSON.stringify(await attempt())}`) } catch (error) { show(error.message) }
}
"""


def attempt(project, expressions, *arguments, **options):
    """For each expression, `got` and its value, or the message of its error."""
    text = ATTEMPT.replace("ATTEMPTS", ", ".join(f"async () => {each}" for each in expressions))
    return dict(zip(expressions, project.show(text, *arguments, **options), strict=True))


def assert_all_say(words, outcomes):
    assert {each: said for each, said in outcomes.items() if words not in said} == {}


def reads_of(path):
    name, url = json.dumps(str(path)), json.dumps(path.as_uri())
    return [
        f"workspace.readText({name})",
        f"workspace.readJSON({name})",
        f"host.fetchText({name})",
        f"fs.readFileSync({name}, 'utf8')",
        f"(await fetch({url})).text()",
        f"import({url}, asJson)",
        f"require({name})",
        f"inWorker(`Deno.readTextFile({name})`)",
    ]


def test_files_outside_the_project_need_a_flag(project, outside):
    reads = reads_of(outside / "secret.json")
    others = ["workspace.findFiles('../outside/*')", "workspace.stat('../outside/secret.json')"]
    others += ["workspace.copyFile('../outside/secret.json', 'a')", "fs.readdirSync('..')"]
    assert_all_say("--allow read=", attempt(project, reads + others))
    assert_all_say("hidden-treasure", attempt(project, reads, "--allow", f"read={outside}"))


@pytest.mark.parametrize("link", ["link.json", "node_modules/pack/link.json"])
def test_a_link_is_judged_by_where_it_leads(project, outside, link):
    project.write("node_modules/pack/package.json", "{}")
    (project.root / link).symlink_to(outside / "secret.json")
    (project.root / "node_modules/away").symlink_to(outside)
    (outside / "package.json").write_text("{}")
    reads = [*reads_of(project.root / link), "import('away/secret.json', asJson)"]
    assert_all_say("--allow read=", attempt(project, reads))
    assert "leads outside" in project.failure("def('F', env.files)", link).message
    assert project.show("show(await workspace.findFiles('*.json'))") == [[]]


def test_changing_folder_does_not_hide_a_link(project, outside):
    (project.root / "sub").mkdir()
    (project.root / "sub" / "link").symlink_to(outside)
    reads = ["(process.chdir('sub'), fs.readFileSync('link/secret.json', 'utf8'))"]
    assert_all_say("--allow read=", attempt(project, reads))


@pytest.mark.skipif(sys.platform != "linux", reason="Needs /proc")
def test_a_link_cannot_mean_one_place_to_promptls_and_another_to_deno(project, outside):
    (project.root / "sub").mkdir()
    (project.root / "sub" / "link").symlink_to(outside)
    (project.root / "here").symlink_to("/proc/self/cwd")
    read = "(process.chdir('sub'), fs.readFileSync(`${env.dir}/here/link/secret.json`, 'utf8'))"
    assert_all_say("may not read", attempt(project, [read]))


@pytest.mark.parametrize(
    "text",
    [
        "import data from '../outside/secret.json' with { type: 'json' }",
        "import data from '../outside/secret.json' with { type: 'text' }",
        "import data from '../outside/node_modules/pack/index.mjs'",
    ],
)
def test_a_static_import_cannot_leave_the_project(project, outside, text):
    (outside / "node_modules/pack").mkdir(parents=True)
    (outside / "node_modules/pack/index.mjs").write_text("export default 1")
    assert "--allow read=" in project.failure(text).message


def test_an_input_that_the_user_names_may_lie_anywhere(project, outside):
    (outside / "other.txt").write_text("")
    reads = ["env.files[0].content", "workspace.readText('../outside/other.txt')"]
    given, other = attempt(project, reads, "../outside/secret.json").values()
    assert "hidden-treasure" in given
    assert "--allow read=" in other


@pytest.mark.parametrize("name", [".env", "sub/.ENV.local.json", "alias.json"])
def test_env_files_are_read_only_when_named(project, name):
    project.write(".env", "WORD=hidden-treasure")
    project.write("sub/.ENV.local.json", '"hidden-treasure"')
    (project.root / "alias.json").symlink_to(".env")
    reads = reads_of(project.root / name)
    assert_all_say("may hold keys", attempt(project, reads, "--allow", "read"))
    assert_all_say("hidden-treasure", attempt(project, reads[:1], "--allow", f"read={name}"))


def test_an_included_file_is_judged_too(project):
    project.write(".env", "WORD=hidden-treasure")
    assert "may hold keys" in project.failure('@include ".env"', name="a.genai.md").message


def test_the_network_needs_a_flag(project):
    with FileServer({"/": b"hello"}) as server:
        uses = [
            f"host.fetchText('{server.url}')",
            f"(await fetch('{server.url}')).text()",
            f"inWorker(`(await fetch('{server.url}')).text()`)",
        ]
        socket = f"Deno.connect({{ hostname: '127.0.0.1', port: {server.server_port} }})"
        assert_all_say("--allow net=127.0.0.1", attempt(project, [*uses, socket]))
        assert "--allow net=" in project.failure(f"defImages('{server.url}/a.png')").message
        assert server.paths == []
        assert_all_say("hello", attempt(project, uses, "--allow", "net=127.0.0.1"))


def test_one_allowed_server_is_no_way_to_another(project):
    with FileServer({}) as other, FileServer({"/": other.url}) as allowed:
        uses = [f"fetch('{allowed.url}')", f"Deno.env.set('HTTP_PROXY', '{other.url}')"]
        assert_all_say("may", attempt(project, uses, "--allow", f"net={allowed.host}"))
    assert (allowed.paths, other.paths) == (["/"], [])


def test_an_import_never_reaches_the_network(project):
    with FileServer({"/a.js": b""}) as server:
        project.write(".npmrc", f"registry={server.url}")
        env = environment_without_models() | {"NPM_CONFIG_REGISTRY": server.url}
        imports = [f"import('{server.url}/a.js')", "import('npm:' + 'hidden-treasure')"]
        imports.append(f"inWorker(`Promise.any([{', '.join(imports)}])`)")
        outcomes = attempt(project, imports, "--allow", f"net={server.host}", env=env)
    assert not any(said.startswith("got") for said in outcomes.values())
    assert server.paths == []


def test_web_storage_does_not_outlive_the_run(project):
    text = "show(await caches.has('kept'), localStorage.length)"
    project.show("await caches.open('kept'); localStorage.setItem('a', 'b')")
    assert project.show(text) == [False, 0]


def test_programs_need_a_flag(project):
    python = json.dumps(sys.executable)
    by_name = f"host.exec({python}, ['-c', 'print(6 * 7)'])"
    others = [f"require('node:child_process').execFileSync({python}, ['-c', 'print(42)']) + ''"]
    others.append(f"host.exec({python}, ['-c', 'print(42)'], {{ env: {{ A: 'b' }} }})")
    assert_all_say("--allow run", attempt(project, [by_name, others[1]]))
    assert "`--allow run`" in project.failure(ATTEMPT.replace("ATTEMPTS", "") + others[0]).message
    outcomes = attempt(project, [by_name, *others], "--allow", f"run={sys.executable}")
    assert '"stdout":"42"' in outcomes.pop(by_name)
    assert not any(said.startswith("got") for said in outcomes.values())
    assert_all_say("42", attempt(project, others, "--allow", "run"))


def test_a_program_takes_input_fails_and_runs_out_of_time(project):
    text = f"""
        const python = {json.dumps(sys.executable)}
        show(await host.exec(`"${{python}}" -c "exit(input() + ' $HOME')"`, {{ stdin: "plain" }}))
        show((await host.exec(python, ["-c", "while 1: 0"], {{ timeout: 100 }})).failed)
    """
    assert project.show(text, "--allow", "run") == [
        {"stdout": "", "stderr": "plain $HOME", "exitCode": 1, "failed": True},
        True,
    ]


def test_variables_need_a_flag(project):
    env = environment_without_models() | {"COLOUR": "teal"}
    reads = ["process.env.COLOUR", "Deno.env.get('COLOUR')", "env.secrets.COLOUR"]
    assert_all_say("--allow env=COLOUR", attempt(project, reads, env=env))
    assert_all_say("teal", attempt(project, reads, "--allow", "env=COLOUR", env=env))
    assert project.show("show(Deno.env.toObject(), { ...process.env })", env=env) == [{}, {}]


def test_no_flag_gives_a_script_the_keys(project):
    printer = json.dumps([sys.executable, ["-c", "import os; print(os.environ)"]])
    reads = [
        "process.env",
        f"host.exec(...{printer})",
        "fs.readFileSync(`/proc/${Deno.ppid}/environ`)",
    ]
    # Reversed, so that a key would not be hidden on its way out.
    reads = [f"[...JSON.stringify(await {each})].reverse().join('')" for each in reads]
    with ModelServer("") as server:
        outcomes = attempt(project, reads, "--allow", "env,run,read", env=server.environment())
    assert [said.startswith("got") for said in outcomes.values()] == [True, True, False]
    assert KEY[::-1] not in str(outcomes)


def test_writes_enter_the_project_only_with_apply_edits(project, outside):
    text = "await workspace.writeText('new.txt', 'x')"
    assert [name.endswith("new.txt") for name in project.run(text).outcome["held_back"]] == [True]
    assert not (project.root / "new.txt").exists()
    project.show(text, "--apply-edits")
    assert (project.root / "new.txt").read_text() == "x"


@pytest.mark.parametrize("name", ["../outside/a", "link/a", ".git/config", "promptls.toml"])
def test_writes_never_leave_the_project_or_change_its_settings(project, outside, name):
    (project.root / "link").symlink_to(outside)
    outcome = project.run(f"await workspace.writeText('{name}', 'x')", "--apply-edits").outcome
    assert outcome["held_back"] or "outside the project" in outcome["message"]
    assert not (project.root / name).exists()


def test_a_script_cannot_write_for_itself(project):
    writes = ["fs.writeFileSync('a', 'x')", "Deno.symlinkSync('..', 'a')", "fs.mkdirSync('a')"]
    assert_all_say("workspace.writeText", attempt(project, writes, "--apply-edits"))


def test_a_misspelt_permission_is_refused(project):
    assert "Did you mean `net`?" in project.failure("$`Q`", "--allow", "nett").message


def test_messages_that_a_script_forges_are_judged_like_any_other(project, outside):
    text = r"""
        function forge(text) {
          Deno.stdout.writeSync(new TextEncoder().encode(`\x1e${text}\n`))
          const reply = new Uint8Array(1 << 16)
          return JSON.parse(new TextDecoder().decode(reply.subarray(0, Deno.stdin.readSync(reply))))
        }
        show(forge('{"method":"read","filename":"../outside/secret.json"}').error)
        show(forge('{"method":"exec","command":"ls"').error)
        const methods = "script reference resolve read findFiles stat writeCached parse"
          + " expandSchema inferSchema stringify tidy dedent fences splitMarkdown answer x"
        const keys = "options name specifier importer filename globs content format"
          + " text schema data value rows strings values ticket encoding"
        const values = [null, 1, -1, "", "\0", "file://[", "/", [], [1], ["**"], { a: [] }, true]
        let seed = 1
        const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length]
        for (let round = 0; round < 1500; round++) {
          const fields = Object.fromEntries(keys.split(" ").map((key) => [key, pick(values)]))
          forge(JSON.stringify({ method: pick(methods.split(" ")), ...fields, stack: "" }))
        }
    """
    refusal, malformed = project.show(text)
    assert "--allow read=" in refusal
    assert malformed == "The message is not JSON"


@pytest.mark.parametrize("name", [".git/config", ".npmrc", ".ssh/id_ed25519"])
def test_other_stores_of_keys_in_the_project_must_be_named_too(project, name):
    path = project.write(name, "token")
    text = f"show((await workspace.readText('{name}')).content)"
    assert "may hold keys" in project.failure(text).message
    assert project.show(text, "--allow", f"read={path}") == ["token"]


def test_a_program_named_without_its_folder_is_refused_with_the_flag(project):
    assert "--allow run" in project.failure("new Deno.Command('sleep').outputSync()").message
