/** The commands of the server, as docs/editors.md describes them. */
import type { Location, Position } from "vscode-languageclient";

export interface Commands {
  "promptls.run": { argument: { uri: string }; result: Outcome };
  "promptls.showRequest": {
    argument: Place;
    result: { title: string; text: string } | null;
  };
  "promptls.status": {
    argument: { uri: string };
    result: { providers: string[]; schemas: number; runnable: boolean };
  };
}

export interface Place {
  uri: string;
  position?: Position;
}

export type Verdict = "valid" | "invalid" | "refused" | "error";

export interface Row {
  label: string;
  status: Verdict;
  message: string | null;
  /** The validated data, as text: parsing it here would round large integers. */
  json?: string;
}

export interface Failure {
  message: string;
  path: string | null;
  value: string | null;
  location: Location | null;
}

export interface Outcome extends Omit<Row, "label"> {
  text?: string | null;
  type?: string | null;
  model?: string | null;
  repairs?: number;
  usage?: { input: number; output: number } | null;
  seconds?: number;
  trace?: string | null;
  failures?: Failure[];
  written?: string[];
  held_back?: string[];
  rows?: Row[];
}
