"""The embedded model. It runs in a child process, so that it can be stopped at any moment."""

from importlib.util import find_spec

from promptls.model.values import JsonObject
from promptls.runner.conversation import Usage
from promptls.runner.environment import Environment
from promptls.runner.models.exchange import ModelError, Progress, Reply
from promptls.runner.remedies import Remedy, choose_model
from promptls.runner.source import RunError, SetupError
from promptls.runner.worker import Worker, WorkerDied

_INSTALL = Remedy("install_model", advice='. In a clone of promptls: `pip install ".[local]"`')


class EmbeddedModel:
    def __init__(self, environment: Environment) -> None:
        token = environment.find("HF_TOKEN")
        variables = {"HF_TOKEN": token.value} if token else {}
        self.worker = Worker("promptls.runner.models.embedded_worker", variables)

    async def complete(self, body: JsonObject, listener: Progress) -> Reply:
        """`body` is that of a Chat Completions request."""
        if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
            problem = f"The embedded model is an extra that is not installed{_INSTALL.advice}"
            raise SetupError(problem, remedies=[_INSTALL])
        if "tools" in body or any(isinstance(each["content"], list) for each in body["messages"]):
            remedy = choose_model(". Choose another `--model`")
            problem = f"The embedded model takes no tools or images{remedy.advice}"
            raise RunError(problem, remedies=[remedy])
        text = []

        def on_message(message: JsonObject) -> None:
            if "text" in message:
                text.append(message["text"])
                listener.text(message["text"])
            else:
                listener.progress(message["progress"])

        try:
            answer = await self.worker.ask(body, on_message)
        except WorkerDied as error:
            raise RunError(f"The embedded model stopped: {error}") from None
        if reason := answer.get("unusable"):
            raise SetupError(reason, remedies=[choose_model()])
        if reason := answer.get("fault"):
            raise ModelError(reason)
        return Reply("".join(text), answer["finish"], usage=Usage(*answer["usage"]))
