# Written by `thymus init`; `thymus init --upgrade` replaces it.
# The verdict is the commit status named "thymus (<base branch>)". Require that check, and not this job.
name: thymus gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, ready_for_review]
  pull_request_review:
    types: [submitted, dismissed]
  issue_comment:
    types: [created, edited, deleted]
  merge_group:
  # A verdict depends on the base, so open pull requests are judged again when its governed files change.
  push:
    branches: [$default-branch]
    paths:
      - .thymus/**
      - "**CODEOWNERS"
      - .github/actions/thymus/**
      - .github/workflows/thymus*
      - "**.claude/**"
      - "**.agents/**"
      - "**.cursor/**"
      - "**.gemini/**"
      - "**.codex/**"
      - "**.github/skills/**"
      - "**.github/agents/**"
      - "**.github/hooks/**"
      - "**.github/copilot/**"
      - "**mcp.json"
  workflow_dispatch:

permissions: {}

jobs:
  judge:
    name: Judge
    # Where the App posts the verdict, set the repository variable THYMUS_GATE to "app".
    if: >-
      vars.THYMUS_GATE != 'app' && (github.event_name != 'issue_comment' || (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/thymus') || contains(github.event.changes.body.from, '/thymus'))))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: thymus-gate-${{ github.event.pull_request.number || github.event.issue.number || github.ref }}
    permissions:
      contents: read # the records, read as data through the API
      pull-requests: read # reviews and comments
      statuses: write # the verdict
    steps:
      - name: Check out the base's copy of thymus
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: >-
            ${{ github.event.pull_request.stack.base.ref || github.event.pull_request.base.ref ||
            github.event.merge_group.base_sha || github.sha }}
          path: base
          sparse-checkout: .github/actions/thymus
          persist-credentials: false
      - name: Use this change's copy, because it is the one that adds thymus
        if: hashFiles('base/.github/actions/thymus/thymus.mjs') == ''
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          path: base
          sparse-checkout: .github/actions/thymus
          persist-credentials: false
      - name: Gate
        uses: ./base/.github/actions/thymus/gate
        with:
          # Needed only where roles or CODEOWNERS name teams, which a workflow's own token cannot see.
          teams-token: ${{ secrets.THYMUS_TEAMS_TOKEN }} # zizmor: ignore[secrets-outside-env]
          # Needed only where config names other private repositories.
          org-token: ${{ secrets.THYMUS_ORG_TOKEN }} # zizmor: ignore[secrets-outside-env]
