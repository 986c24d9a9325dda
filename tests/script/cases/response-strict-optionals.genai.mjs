script({
  responseType: "json_schema",
  responseSchema: {
    type: "object",
    properties: {
      frame: { type: "string" },
      size: { type: "string", enum: ["S", "M", "L"] },
      gears: { type: "integer" },
      extras: { type: "array", items: { type: "string" } },
      owner: { type: "object", properties: { phone: { type: "string" } } },
      brake: { anyOf: [{ type: "object", properties: { rotor: { type: "number" } } }, { type: "string" }] },
    },
    required: ["frame"],
  },
})
$`Describe a bicycle left at the repair shop.`
