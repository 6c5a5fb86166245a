# tmux, the terminal in which the prompts of `capture` and `propose` are tested. Without it they are skipped.
tmux="$PWD/.cache/tmux"
export PATH="$PATH:$tmux/bin"
if ! command -v tmux >/dev/null; then
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$tmux" --override-channels --channel conda-forge tmux
  elif [ "$(id -u)" = 0 ]; then
    apt-get update -qq && apt-get install -y -qq tmux
  else
    echo "tmux is missing, so the prompts will not be tested. Install it, or micromamba." >&2
  fi
fi
