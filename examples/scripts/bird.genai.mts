// promptls run examples/scripts/bird.genai.mts --model local --vars note="Two swans on the pond."
import { z } from "@genaiscript/runtime"

const Sighting = z.object({
  bird: z.string().describe("The common name, such as robin."),
  count: z.number().int().describe("How many were seen."),
  place: z.enum(["garden", "wood", "water"]),
})

script({
  title: "Log a bird sighting",
  responseSchema: Sighting,
  parameters: { note: "I saw 3 herons standing in the water at dawn." },
  temperature: 0,
})

$`Record the bird, the count and the place in this note: ${env.vars.note}`
