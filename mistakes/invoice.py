from openai import OpenAI
from pydantic import BaseModel


class Invoice(BaseModel):
    seller: str
    cents_by_item: dict[str, int]


OpenAI().responses.parse(model="gpt-4.1", input="2 coffees, 7.40", text_format=Invoice)
