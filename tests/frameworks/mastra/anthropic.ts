import { Agent } from "@mastra/core/agent"
import { createTool } from "@mastra/core/tools"
import {
  Bounds, Dated, Dicts, Extras, Fields, Nested, Optional, Pet, Tagged, Transformed, Tree, Tuple, Unions, Untyped,
} from "../schemas.ts"

const model = "anthropic/claude-sonnet-4-6"
const agent = new Agent({ id: "clerk", name: "clerk", instructions: "Help.", model })

await agent.generate("Hi", { structuredOutput: { schema: Optional } })
await agent.generate("Hi", { structuredOutput: { schema: Fields } })
await agent.generate("Hi", { structuredOutput: { schema: Bounds } })
await agent.generate("Hi", { structuredOutput: { schema: Nested } })
await agent.generate("Hi", { structuredOutput: { schema: Tree } })
await agent.generate("Hi", { structuredOutput: { schema: Dicts } })
await agent.generate("Hi", { structuredOutput: { schema: Untyped } })
await agent.generate("Hi", { structuredOutput: { schema: Unions } })
await agent.generate("Hi", { structuredOutput: { schema: Tagged } })
await agent.generate("Hi", { structuredOutput: { schema: Tuple } })
await agent.generate("Hi", { structuredOutput: { schema: Extras } })
await agent.generate("Hi", { structuredOutput: { schema: Transformed } })
await agent.generate("Hi", { structuredOutput: { schema: Dated } })

await new Agent({ id: "clerk", name: "clerk", instructions: "Help.", model, tools: { save: createTool({ id: "save-it", description: "Save it.", inputSchema: Optional }) } }).generate("Hi")
await new Agent({ id: "clerk", name: "clerk", instructions: "Help.", model, tools: { save: createTool({ id: "save-it", description: "Save it.", inputSchema: Fields }) } }).generate("Hi")
await new Agent({ id: "clerk", name: "clerk", instructions: "Help.", model, tools: { save: createTool({ id: "save-it", description: "Save it.", inputSchema: Bounds }) } }).generate("Hi")
await new Agent({ id: "clerk", name: "clerk", instructions: "Help.", model, tools: { save: createTool({ id: "save-it", description: "Save it.", inputSchema: Dicts }) } }).generate("Hi")
await new Agent({ id: "clerk", name: "clerk", instructions: "Help.", model, tools: { save: createTool({ id: "save-it", description: "Save it.", inputSchema: Unions }) } }).generate("Hi")
await new Agent({ id: "clerk", name: "clerk", instructions: "Help.", model, tools: { save: createTool({ id: "save-it", description: "Save it.", inputSchema: Pet }) } }).generate("Hi")
