/** Colours for JSON, and for the TypeScript types that the server renders. */
import { type Content, html } from "./html";

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const TOKENS = {
  comment: String.raw`//.*`,
  key: String.raw`(?:${STRING}|(?<![\p{L}\w$])[\p{L}\w$]+)(?=\??:)`,
  string: STRING,
  number: String.raw`-?\b\d[\d.eE+-]*`,
  keyword: String.raw`\b(?:true|false|null|type|string|number|boolean|unknown|never)\b`,
};
const KINDS = Object.keys(TOKENS);
const TOKEN = new RegExp(`(${Object.values(TOKENS).join(")|(")})`, "u");

// Beyond this, an element for each token makes the page slow to open.
const LONGEST_COLOURED = 200_000;

export function highlight(code: string): Content {
  if (code.length > LONGEST_COLOURED) return code;
  // `split` gives the text between tokens, then a slot for each kind, and so on.
  return code.split(TOKEN).map((text, index) => {
    const kind = KINDS[(index % (KINDS.length + 1)) - 1];
    return kind && text ? html`<span class="${kind}">${text}</span>` : text;
  });
}
