import OpenAI from "openai";
import { zodResponseFormat } from "openai/helpers/zod";
import { z } from "zod";

const Ticket = z.object({
  summary: z.string(),
  orderNumber: z.string().optional(),
});

await new OpenAI().chat.completions.parse({
  model: "gpt-4.1",
  messages: [{ role: "user", content: "My parcel never came." }],
  response_format: zodResponseFormat(Ticket, "ticket"),
});
