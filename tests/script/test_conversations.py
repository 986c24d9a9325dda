"""Scripts that talk to a model: inner prompts, tools and hooks."""

import threading

from support.model_server import Fault, ModelServer, Reply


def test_prompts_overlap_and_synchronous_calls_work_meanwhile(project):
    all_arrived = threading.Barrier(3, timeout=60)

    def echo(request):
        all_arrived.wait()
        return request.texts("user")[0].upper()

    text = """
        const first = [runPrompt("a"), prompt`b`]
        await new Promise((resolve) => setTimeout(resolve, 50))
        const third = runPrompt((_) => _.$`${YAML.parse("k: c").k}`)
        show(parsers.validateJSON({ type: "string" }, "x").pathValid)
        show(...(await Promise.all([...first, third])).map((result) => result.text))
    """
    with ModelServer(echo) as server:
        assert project.show(text, env=server.environment()) == [True, "A", "B", "C"]


def test_a_result_feeds_the_main_prompt(project):
    text = """
        script({ model: "openai:main" })
        const result = await runPrompt("Write code.", { model: "openai:inner" })
        show(result.finishReason, result.messages.at(-1).role, result.usage.total > 0)
        def("CODE", result)
    """
    with ModelServer("Here:\n```py\nx = 1\n```", "Fine.") as server:
        ran = project.run(text, env=server.environment())
    assert ran.shown == ["stop", "assistant", True]
    assert [request.body["model"] for request in server.requests] == ["inner", "main"]
    assert server.requests[1].texts("user") == ['\n<CODE lang="py">\nx = 1\n</CODE>\n']
    assert ran.outcome["text"] == "Fine."


def test_a_prompt_that_is_not_awaited_still_ends(project):
    with ModelServer("Late.") as server:
        text = "runPrompt('Q').then((result) => show(result.text))"
        assert project.show(text, env=server.environment()) == ["Late."]


def test_a_bad_key_cannot_be_caught_and_ignored(project):
    with ModelServer(Fault(401)) as server:
        ran = project.failure("await runPrompt('Q').catch(() => {})", env=server.environment())
    assert "key" in ran.message


def test_tools_answer_in_text_and_may_run_prompts(project):
    text = """
        defTool("find", "Finds.", { name: "" }, (all) => [{ ...all, ok: !!all.context.log }])
        defTool("ask", "Asks.", {}, () => runPrompt("Inner"))
        defTool("fail", "Fails.", {}, () => { throw new Error("out of ink") })
        $`Outer`
    """
    calls = Reply(tool_calls=(("find", {"name": "a"}), ("ask", {}), ("fail", {})))
    with ModelServer(calls, "Inner reply", "Done.") as server:
        assert project.run(text, env=server.environment()).outcome["text"] == "Done."
    assert server.requests[-1].texts("tool") == [
        "- name: a\n  ok: true",
        "Inner reply",
        "Error: out of ink",
    ]


def test_a_tool_that_lacks_a_permission_stops_the_run(project):
    text = "$`Q`\ndefTool('list', 'Lists.', {}, () => host.exec('ls'))"
    with ModelServer(Reply(tool_calls=(("list", {}),)), "Done.") as server:
        ran = project.failure(text, env=server.environment())
    assert "--allow run=ls" in ran.message
    assert ran.place == ("main.genai.mjs", 2)


def test_hooks_shape_the_reply_and_its_files(project):
    project.write("notes.txt", "old\n")
    text = """
        defFileOutput("notes.txt", "Notes")
        defFileMerge((filename, label, before, after) => `${filename}: ${before}${after}`)
        defOutputProcessor(({ text }) => ({ text: text.split("\\n")[0] }))
        defChatParticipant((turn, messages, reply) => {
          if (reply === "Draft") turn.$`Improve it.`
        })
        $`Write notes.`
    """
    with ModelServer("Draft", "Final\n\nFile ./notes.txt:\n```\nnew\n```") as server:
        ran = project.run(text, env=server.environment())
    assert server.requests[1].texts("user") == ["Write notes.", "Improve it."]
    assert ran.outcome["text"] == "Final"
    assert (project.root / "notes.txt").read_text().rstrip() == "notes.txt: old\nnew"
