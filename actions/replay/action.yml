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
outputs:
  status:
    description: pass, fail, inconclusive, skipped or error.
  result-file:
    description: A JSON file with the whole result.
  calls:
    description: The number of calls in `traces`.
  stops:
    description: The number of those calls that a policy stops.
runs:
  using: node24
  main: index.mjs
