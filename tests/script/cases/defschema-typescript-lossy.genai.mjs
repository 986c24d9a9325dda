const ticket = defSchema("TICKET", {
  type: "object",
  properties: {
    seat: { type: "string", enum: ["stalls", "circle"] },
    version: { const: 2 },
    venue: { $ref: "#/$defs/venue" },
    note: { type: ["string", "null"] },
    "door-time": { type: "string" },
    position: { type: "array", items: [{ type: "string" }, { type: "integer" }] },
    payment: { anyOf: [
      { type: "object", properties: { card: { type: "string" } }, required: ["card"] },
      { type: "object", properties: { voucher: { type: "integer" } }, required: ["voucher"] },
    ] },
  },
  required: ["seat"],
  $defs: { venue: { type: "object", properties: { hall: { type: "string" } } } },
}, { format: "typescript" })
$`Issue one ${ticket}.`
