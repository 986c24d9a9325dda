from langchain_litellm import ChatLiteLLM

from schemas import CITY_JSON, Bounds, City, Dicts, Fields, Nested

model = ChatLiteLLM(model="openai/gpt-4.1")

model.with_structured_output(Fields).invoke("Hi")
model.with_structured_output(Nested).invoke("Hi")
model.with_structured_output(Dicts).invoke("Hi")
model.with_structured_output(Bounds).invoke("Hi")
model.with_structured_output(CITY_JSON).invoke("Hi")
model.with_structured_output(City, strict=False).invoke("Hi")
model.with_structured_output(City, method="function_calling", strict=True).invoke("Hi")
model.with_structured_output(City, method="json_mode").invoke("Hi")
model.bind_tools([Fields]).invoke("Hi")
model.bind_tools([Nested], strict=True).invoke("Hi")
