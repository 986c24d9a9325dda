/** The body of the result panel. The page has no script: its links are commands. */
import * as vscode from "vscode";
import { counted } from "../messages";
import type { Failure, Outcome, Row, Verdict } from "../protocol";
import { highlight } from "./highlight";
import { type Content, type Html, html } from "./html";

export const LINKED_COMMANDS = [
  "promptls.runPrompt",
  "promptls.cancelRun",
  "promptls.chooseModel",
  "promptls.setKey",
  "promptls.copyResult",
  "promptls.reveal",
  "promptls.openTrace",
] as const;

const VERDICTS: Record<Verdict, string> = {
  valid: "Valid",
  invalid: "Invalid",
  refused: "Refused",
  error: "Failed",
};

export function runningPage(uri: string): Html {
  return header("running", "Running…", [link("Cancel", "promptls.cancelRun", { uri })]);
}

export function cancelledPage(uri: string): Html {
  return header("cancelled", "Cancelled", [link("Run again", "promptls.runPrompt", { uri })]);
}

export function outcomePage(uri: string, outcome: Outcome): Content {
  const { status, json, text, type, rows, failures } = outcome;
  const wasValidated = Boolean(json ?? type ?? rows);
  const verdict = status === "valid" && !wasValidated ? "Done" : VERDICTS[status];
  return [
    header(status, verdict, actions(uri, outcome)),
    status !== "valid" && html`<p class="message">${outcome.message}</p>`,
    facts(outcome),
    section("Errors", list(failures?.map(failureItem), "failures")),
    section("Rows", rows && table(rows)),
    section("Data", json && code(json)),
    section("Reply", !json && text && html`<pre>${text}</pre>`),
    section("Type", type && code(type)),
    section("Files written", list(outcome.written?.map(fileLink))),
    section("Files held back", list(outcome.held_back?.map(fileLink))),
  ];
}

function header(style: string, verdict: string, links: Content): Html {
  return html`<header class="${style}">
    <h1 role="status">${verdict}</h1>
    <nav>${links}</nav>
  </header>`;
}

function actions(uri: string, outcome: Outcome): Content {
  return [
    link("Run again", "promptls.runPrompt", { uri }),
    (outcome.json ?? outcome.text) && link("Copy", "promptls.copyResult", { uri }),
    outcome.trace && link("Trace", "promptls.openTrace", { uri }),
    outcome.status === "error" && [
      link("Choose model", "promptls.chooseModel"),
      link("Set key", "promptls.setKey"),
    ],
  ];
}

function facts({ model, repairs, usage, seconds }: Outcome): Content {
  const tokens = usage && usage.input + usage.output > 0 && usage;
  return list(
    [
      model,
      model && counted(repairs ?? 0, "repair round"),
      tokens && `${counted(tokens.input, "token")} in, ${tokens.output.toLocaleString("en")} out`,
      seconds !== undefined && `${seconds.toFixed(1)} s`,
    ].filter(Boolean),
    "facts",
  );
}

function failureItem({ message, path, value, location }: Failure): Content {
  const place =
    location && `${nameOf(vscode.Uri.parse(location.uri))}:${location.range.start.line + 1}`;
  return [
    place && link(place, "promptls.reveal", location),
    html`<div class="message">${path && html`<code>${path}</code> `}${message}</div>`,
    value && html`<div class="value">Got <code>${highlight(value)}</code></div>`,
  ];
}

function table(rows: Row[]): Html {
  const body = rows.map(
    (row) =>
      html`<tr class="${row.status}">
        <th scope="row">${row.label}</th>
        <td class="verdict">${VERDICTS[row.status]}</td>
        <td>${row.json && code(row.json)}${(row.status !== "valid" || !row.json) && row.message}</td>
      </tr>`,
  );
  return html`<table>${body}</table>`;
}

function fileLink(file: string): Html {
  const uri = vscode.Uri.file(file);
  return link(nameOf(uri), "promptls.reveal", { uri: uri.toString() });
}

function nameOf(uri: vscode.Uri): string {
  return vscode.workspace.asRelativePath(uri, false);
}

function link(label: string, command: (typeof LINKED_COMMANDS)[number], ...args: object[]): Html {
  // VS Code decodes the query twice, so `%` in an argument must survive that.
  const query = encodeURIComponent(encodeURIComponent(JSON.stringify(args)));
  return html`<a href="command:${command}?${query}">${label}</a>`;
}

function section(title: string, content: Content): Content {
  return content && html`<section aria-label="${title}"><h2>${title}</h2>${content}</section>`;
}

function list(items: Content[] = [], style = ""): Content {
  return (
    items.length > 0 &&
    html`<ul class="${style}">${items.map((item) => html`<li>${item}</li>`)}</ul>`
  );
}

function code(text: string): Html {
  return html`<pre>${highlight(text)}</pre>`;
}
