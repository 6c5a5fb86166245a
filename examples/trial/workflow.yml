# Spreads a trial over four runners. Copy it to .github/workflows/trial.yml.
name: trial

# Started by a person. It runs an agent with a key, so it must never run for a pull request.
on: workflow_dispatch

permissions:
  contents: read

env:
  TRIAL: trial.yaml

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      # THYMUS_PACKAGE is a repository variable: the tarball or Git URL that you install thymus from.
      - run: npm install --global "$THYMUS_PACKAGE" @anthropic-ai/claude-code
        env:
          THYMUS_PACKAGE: ${{ vars.THYMUS_PACKAGE }}
      - run: thymus trial run "$TRIAL" --shard "$SHARD/4" --out "$RUNNER_TEMP/results"
        env:
          SHARD: ${{ matrix.shard }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/results
          overwrite: true

  # It can push, so it starts no agent.
  merge:
    needs: shard
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
      - run: npm install --global "$THYMUS_PACKAGE"
        env:
          THYMUS_PACKAGE: ${{ vars.THYMUS_PACKAGE }}
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          path: ${{ runner.temp }}/shards
      - run: thymus trial run "$TRIAL" --publish --merge "$RUNNER_TEMP"/shards/*
