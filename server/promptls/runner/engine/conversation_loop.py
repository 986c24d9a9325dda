"""One conversation from its first request to its result: tools, validation and repair."""

import time

from promptls.model.request import Delivery, Request
from promptls.runner.conversation import (
    Conversation,
    ConversationResult,
    Message,
    ReplyAttempt,
    RunStatus,
    ToolCall,
    Transcript,
    Usage,
)
from promptls.runner.engine import instructions
from promptls.runner.engine.progress import ConversationProgress
from promptls.runner.engine.replies.validation import ReplyValidation
from promptls.runner.models.exchange import (
    TOOL_CALL_REASONS,
    ModelError,
    ModelRequest,
    Reply,
    RequestRejected,
    ServerUnreachable,
)
from promptls.runner.models.router import Connection
from promptls.runner.output.staging import Staging
from promptls.runner.output.trace import ConversationTrace
from promptls.runner.validation.client import Validator
from promptls.text.wording import code, counted, listed

_MOST_TOOL_CALLS = 100
_MOST_PARTICIPANT_TURNS = 100
_CUT_OFF = (
    "The reply was cut off at the token limit, which a model's reasoning also counts towards."
    " Raise `maxTokens`, or ask for less"
)
_FILTERED = "The provider's content filter stopped it. Reword the prompt, or check its inputs"


class ConversationLoop:
    def __init__(
        self,
        conversation: Conversation,
        connection: Connection,
        validator: Validator,
        staging: Staging,
        trace: ConversationTrace,
        listener: ConversationProgress,
        max_repairs: int,
    ) -> None:
        self._conversation = conversation
        self._connection = connection
        self._validator = validator
        self._staging = staging
        self._trace = trace
        self._listener = listener
        self._max_repairs = max_repairs
        self._request = _first_request(conversation, self._connection)
        self._messages = list(self._request.messages)
        self._started = time.monotonic()
        self._tool_calls = 0
        # Messages from the script's tools and participants. A replay must get the same ones.
        self._script_messages: list[Message] = []
        self.usage = Usage()
        self.repairs = 0
        self._rounds: list[ReplyAttempt] = []
        self._final_result = ConversationResult(RunStatus.ERROR, "The run ended before this did")
        for message in self._messages:
            self._trace.message(message)

    @property
    def transcript(self) -> Transcript:
        label, site = self._conversation.label, self._conversation.site
        return Transcript(
            label, site, self._final_result.status, self._final_result.message, self._rounds
        )

    async def run(self) -> ConversationResult:
        self._final_result = await self._last_result()
        return self._final_result

    async def _last_result(self) -> ConversationResult:
        try:
            for _ in range(_MOST_PARTICIPANT_TURNS):
                result = await self._validated_reply()
                if result.status is not RunStatus.VALID or not await self._run_participants():
                    return result
            raise ModelError(f"A chat participant went on for {_MOST_PARTICIPANT_TURNS} turns")
        except ModelError as fault:
            is_answer = self._conversation.is_schema_try and isinstance(fault, RequestRejected)
            result = self._result(RunStatus.REFUSED if is_answer else RunStatus.ERROR, str(fault))
            is_unreachable = isinstance(fault, ServerUnreachable)
            return result._replace(is_unreachable=is_unreachable, remedies=fault.remedies)

    async def _validated_reply(self) -> ConversationResult:
        repairs_left = self._max_repairs
        while True:
            reply = await self._reply_after_tools()
            if reply.finish != "stop":
                return self._cut_off_or_refused(reply)
            validation = await (
                self._validate_call(reply) if reply.tool_calls else self._validate(reply.text)
            )
            if not validation.failures:
                return self._valid(reply, validation)
            self._trace.failures(validation.failures)
            self._rounds[-1] = self._rounds[-1]._replace(failures=validation.failures)
            if repairs_left == 0 or not self._connection.can_reply:
                return self._invalid(reply, validation)
            repairs_left -= 1
            self.repairs += 1
            errors = counted(len(validation.failures), "error")
            self._listener.progress(f"The reply has {errors}. Repair {self.repairs}")
            self._add_message(
                instructions.repair_request(validation.failures), f"Repair {self.repairs}"
            )

    async def _reply_after_tools(self) -> Reply:
        while True:
            started = time.monotonic()
            reply = await self._send()
            if reply.reason in TOOL_CALL_REASONS and not reply.tool_calls and not reply.text:
                reply = reply._replace(finish="incomplete")  # The call was lost on the way.
            self.usage = self.usage.plus(reply.usage)
            self._trace.reply(reply, time.monotonic() - started)
            calls = [f"{call.name}({call.arguments})" for call in reply.tool_calls]
            self._rounds.append(ReplyAttempt("\n".join(filter(None, [reply.text, *calls]))))
            self._messages.append(Message("assistant", reply.text, tool_calls=reply.tool_calls))
            if reply.finish != "stop" or not reply.tool_calls or self._conversation.is_schema_try:
                return reply
            for call in reply.tool_calls:
                self._add_message(Message("tool", await self._call(call), tool_call_id=call.id))
            # A model that must always call a tool could never answer.
            self._request = self._request._replace(
                options=self._request.options._replace(tool_choice=None)
            )

    async def _send(self) -> Reply:
        """If the reply never ends, the text that did come is kept in the transcript."""
        prompt, reply = self._request._replace(messages=self._messages), None
        try:
            reply = await self._connection.send(prompt, self._script_messages, self._listener)
        finally:
            if (received := self._listener.take_received()) and reply is None:
                self._rounds.append(ReplyAttempt(received))
        return reply

    async def _call(self, call: ToolCall) -> str:
        """The tool's answer, or what the model must change to get one."""
        self._tool_calls += 1
        most = self._conversation.options.max_tool_calls or _MOST_TOOL_CALLS
        if self._tool_calls > most:
            raise ModelError(f"The model made more than {most} tool calls. Raise `maxToolCalls`")
        tools = {tool.request.label: tool for tool in self._conversation.tools}
        if call.name not in tools:
            choices = listed([*map(code, tools)] or ["none"], "or")
            return f"There is no tool {code(call.name)}. Use {choices}"
        request, call_tool = tools[call.name]
        text = call.arguments.strip() or "{}"
        arguments, failures = await self._validator.validate_text(request.schema, text, "json")
        if not failures and self._conversation.refine:
            failures += await self._conversation.refine(request, arguments)
        if failures:
            return f"The arguments cannot be used:\n{instructions.failure_list(failures)}"
        self._listener.progress(f"Calling {call.name}")
        answer = await call_tool(arguments)
        self._script_messages.append(Message("tool", answer))
        return answer

    async def _run_participants(self) -> bool:
        """True if any chat participant has added a message."""
        known = len(self._messages)
        for participant in self._conversation.participants:
            for message in await participant(tuple(self._messages)):
                self._script_messages.append(message)
                self._add_message(message)
        return len(self._messages) > known

    async def _validate_call(self, reply: Reply) -> ReplyValidation:
        """When a schema is only tried, no tool runs. The first call's arguments are the result."""
        call, tools = reply.tool_calls[0], self._conversation.tools
        request = next((each.request for each in tools if each.request.label == call.name), None)
        if request is None:
            raise ModelError(f"The model called {code(call.name)}, which is none of its tools")
        self._listener.note(f"The model called {code(call.name)}. The result is its arguments")
        conversation = self._conversation._replace(response=request)
        return await self._validate(call.arguments.strip() or "{}", conversation)

    async def _validate(
        self, text: str, conversation: Conversation | None = None
    ) -> ReplyValidation:
        outputs = self._conversation.file_outputs
        return await ReplyValidation(
            text,
            conversation or self._conversation,
            self._validator,
            lambda name: self._staging.output_for(name, outputs),
        ).run()

    def _add_message(self, message: Message, heading: str = "") -> None:
        self._messages.append(message)
        self._trace.message(message, heading)

    def _valid(self, reply: Reply, validation: ReplyValidation) -> ConversationResult:
        return self._result(RunStatus.VALID, "", reply)._replace(
            data=validation.data,
            schema=validation.schema,
            is_structured=validation.is_structured,
            fences=validation.fences,
            frames=validation.frames,
            files=validation.files,
        )

    def _invalid(self, reply: Reply, validation: ReplyValidation) -> ConversationResult:
        after = f" after {counted(self.repairs, 'repair')}" if self.repairs else ""
        message = f"The reply has {counted(len(validation.failures), 'error')}{after}"
        schema = validation.schema or self._conversation.response
        return self._result(RunStatus.INVALID, message, reply)._replace(
            schema=schema, failures=validation.failures
        )

    def _cut_off_or_refused(self, reply: Reply) -> ConversationResult:
        if reply.finish == "length":
            return self._result(RunStatus.INVALID, _CUT_OFF, reply)
        if reply.finish == "incomplete":
            how = f", with the finish reason {code(reply.reason)}" if reply.reason else ""
            how = how or ", or the server did not say that it had ended"
            return self._result(RunStatus.INVALID, f"The reply was cut off{how}. Try again", reply)
        if reply.finish == "content_filter":
            return self._result(RunStatus.REFUSED, _FILTERED, reply)
        said = " ".join(reply.text.split())[:300]
        message = "The model refused. Reword the prompt, or choose another model"
        return self._result(
            RunStatus.REFUSED, f"{message}. It said: {said}" if said else message, reply
        )

    def _result(
        self, status: RunStatus, message: str, reply: Reply | None = None
    ) -> ConversationResult:
        return ConversationResult(
            status,
            message,
            text=reply.text if reply else "",
            messages=tuple(self._messages),
            finish_reason=reply.finish if reply else "fail",
            model=str(self._connection.model),
            usage=self.usage,
            repairs=self.repairs,
            seconds=time.monotonic() - self._started,
        )


def _first_request(conversation: Conversation, connection: Connection) -> ModelRequest:
    """The schema always reaches the model: in the request, in the prompt, or in both."""
    response, provider = conversation.response, connection.model.provider.name
    is_native = response is not None and response.delivery not in (Delivery.PROMPT, Delivery.NONE)
    # Local runtimes turn a schema into a grammar, and do not show it to the model.
    is_shown = is_native and not connection.model.is_local
    sent = response if is_native else None
    messages = conversation.messages
    if not conversation.is_schema_try or (response and not is_native):
        messages = instructions.with_format_instructions(
            conversation, spelled_out=None if is_shown else response
        )
    return ModelRequest(
        connection.model,
        messages,
        conversation.options,
        response=_only_schema(conversation) if provider == "local" else sent,
        is_json_object=conversation.reply_format == "json_object",
        tools=[tool.request for tool in conversation.tools],
    )


def _only_schema(conversation: Conversation) -> Request | None:
    """The reply's schema, if there is only one. A small model must be forced to follow it."""
    if conversation.response:
        return conversation.response
    named = conversation.named_schemas
    needs_labels = not all(output.only_file for output in conversation.file_outputs)
    return named[0] if len(named) == 1 and not needs_labels else None
