name: thymus validate
description: Checks the records under .thymus/, and annotates each problem on its line.
inputs:
  path:
    description: The folder that holds .thymus/, from the workspace.
    default: .
outputs:
  status:
    description: pass, fail or error.
  result-file:
    description: A JSON file with the whole result.
  errors:
    description: The number of errors.
  warnings:
    description: The number of warnings.
runs:
  using: node24
  main: index.mjs
