name: thymus replay
description: >-
  Runs every policy's tests, replays every incident, and judges any transcripts that it is given.
  It executes nothing from a record or a trace.
inputs:
  path:
    description: The folder that holds .thymus/, from the workspace.
    default: .
  traces:
    description: >-
      Transcripts or folders of them, from the workspace, one to a line: for example an agent's run in an earlier
      step. The step fails if a policy stops any of their calls.
  shard:
    description: With `traces`, judge only this share of the files, written i/n as in 2/4, and write `shard-file`.
  merge:
    description: >-
      In place of `traces`, every shard's `shard-file`, or folders of them, one to a line. The result is that of one
      job over all the traces. A missing, repeated or mismatched shard is an error.
outputs:
  status:
    description: pass, fail, inconclusive, skipped or error.
  result-file:
    description: A JSON file with the whole result.
  calls:
    description: The number of calls in `traces`.
  stops:
    description: The number of those calls that a policy stops.
  shard-file:
    description: With `shard`, the file to pass to `merge`.
runs:
  using: node24
  main: index.mjs
