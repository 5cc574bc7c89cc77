// Redaction in jq, for the scan pod, whose log is shipped elsewhere before the exporter reads it.
// The filter masks what redact.ts would mask, by the same patterns, so that no verdict changes. A test holds it to that.

import { anyError } from '../../decide/sources/audit-errors.js';
import { envEntries, failedCommand, readableVariable, secretShapes, variable } from './redact.js';
import * as patterns from './secret-values.js';

/** A jq string with no single quote, so that a shell can quote the filter. */
const quote = ({ source, dotAll, multiline }: RegExp): string =>
  JSON.stringify(`${dotAll ? '(?s)' : ''}${multiline ? '(?m)' : ''}${source}`).replaceAll("'", '\\u0027');

/** Takes lines of kube-bench's output. A line that is no JSON, or holds no secret, stays as it is. */
export const logFilter = String.raw`def maskSpans(spans): . as $text
  | reduce spans as [$from, $to] ({ at: 0, done: "" };
    if $from < .at then . else { at: $to, done: (.done + $text[.at:$from] + "${patterns.mask}") } end) | .done + $text[.at:];
def afterHead: [.offset + (.captures[0].length // 0), .offset + .length];
def atStart($pattern): match("\\A(?:\($pattern))");
def isSecretName: gsub("(?<a>[a-z])(?<b>[A-Z])"; .a + "_" + .b) | gsub("[.-]"; "_") | ascii_downcase
  | (test(${quote(patterns.secretWord)}) or test(${quote(patterns.secretEnding)})) and (test(${quote(patterns.harmlessName)}) | not);

def findVariables: test("(?:\\A|[\\n\\r\\x00])(?:PATH|HOME|HOSTNAME)=") as $isDump
  | foreach match("[^\\n\\r\\x00]+"; "g") as $line ({};
    [$line.string | match(${quote(variable)}).captures[].string] as [$head, $name, $value]
    | if $head == null then { inSecret, from: (if .inSecret then 0 else null end) }
      elif ($isDump or ($name | test("^[A-Z][A-Z0-9_]*$")) | not) or ($value // "" | IN("", "true", "false"))
        or ($name | test(${quote(readableVariable)}) and (isSecretName | not)) then {}
      else { inSecret: $isDump, from: ($head | length) } end;
    select(.from) | [$line.offset + .from, $line.offset + $line.length]);

def findValues($before; $head):
  [select($head | test(":\\s*$")) | match("\\G" + ${quote(patterns.valueLine)}; "g").captures[0] | [.offset, .offset + .length]][]
  // (atStart(${quote(patterns.quoted)}) | [.length - ([.captures[].length] | add), .length])
  // [0, atStart((select($head | test("[:=][ \\t]+$")) | $before | match("(?:\\A|\\n)([ \\t-]*)\\z").captures[0].length
      | ".+(?:(?:\\r?\\n)+[ \\t]{\(. + 1)}.*)*|")
    // ((select($before + $head | test("\"[A-Z][A-Z\\d_]*=$")) | "[^\"\\\\\\n]+(?=\")|") // "")
      + ${quote(patterns.list)} + "|" + ${quote(patterns.word)}).length];
def findNamed: . as $text | match(${quote(patterns.named)}; "g")
  | (.captures[0].string // .captures[1].string) as $name | select($name | isSecretName)
  | .string as $head | (.offset + .length) as $at | $text[[0, .offset - 300] | max:.offset] as $before | $text[$at:] | . as $rest
  | select(($head | test("[\\w.-]:$")) and test("\\A\\w") and ($before | test(${quote(patterns.startOfName)})) | not)
  | select([atStart(${quote(patterns.notAValue)}, ${quote(patterns.fileError)})] == [])
  | findValues($before; $head)
  | select($rest[.[0]:.[1]] | sub("\\s+$"; "")
    | test(${quote(patterns.harmlessValue)}) or (test(${quote(patterns.filePath)}) and ($name | test("pass"; "i") | not)) | not)
  | map(. + $at);

def redact: maskSpans(findVariables)
  | reduce (${secretShapes.map(quote).join(', ')}) as $shape (.; maskSpans(match($shape; "g") | afterHead))
  | reduce (${envEntries.map(quote).join(', ')}) as $shape
    (.; maskSpans(match($shape; "g") | select(.captures[1].string | isSecretName) | afterHead))
  | maskSpans(findNamed);
def listErrors: [match(${quote(anyError)}; "g").string];
# jq's time grows with the square of a text's length, so a long text is masked in parts.
# A mask must not hide that an audit has failed.
def redactOutput: [match("(?s).{1,32768}\\z|.{1,32768}\\s|.{1,32768}"; "g").string | . as $raw | redact
  | if . == $raw then . else [., (($raw | listErrors) - listErrors)[]] | join("\n") end] | join("");
def redactEvidence: [match(${quote(failedCommand)}).captures[2]][0] as $output
  | if $output == null then redactOutput else
    ([$output.string // "" | match("\\\\(?:x00|[ntr\"\\\\])|[^\\\\]+|\\\\"; "g").string
      | { "\\x00": "\n", "\\n": "\n", "\\t": "\t", "\\r": "\r", "\\\"": "\"", "\\\\": "\\" }[.] // .] | join("")) as $raw
    | ($raw | redactOutput) as $masked
    | if $masked == $raw then . else .[:$output.offset] + ($masked | tojson[1:-1]) + .[$output.offset + $output.length:] end end;

def evidence: .. | objects | select(has("test_number")) | (.actual_value, .reason) | strings;
. as $line | [fromjson?][0] as $run
| ([$run | evidence] | unique | map({ key: ., value: redactEvidence } | select(.key != .value)) | from_entries) as $masked
| if $masked == {} then $line else $run | evidence |= ($masked[.] // .) | tojson end`;
