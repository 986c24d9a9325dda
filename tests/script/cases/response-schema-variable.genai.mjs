const knot = { type: "object", properties: { knot: { type: "string" } }, required: ["knot"] }
script({ responseType: "json_schema", responseSchema: knot })
$`Name a knot for mooring a dinghy.`
