# actionlint and zizmor, which test/actions/workflows.test.ts runs on our workflows and on those that `init` writes.
linters="$PWD/.cache/workflow-linters"
if [[ ! -x $linters/bin/actionlint || ! -x $linters/bin/zizmor ]]; then
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$linters" --override-channels --channel conda-forge \
      actionlint=1.7.12 zizmor=1.23.1
  else
    echo "micromamba is missing, so the workflows will not be linted. Install it, or actionlint and zizmor." >&2
  fi
fi
export PATH="$PATH:$linters/bin"
