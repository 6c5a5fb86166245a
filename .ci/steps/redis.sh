# redis-server, which the tests of the App's replicas start on loopback. Without it they are skipped.
redis="$PWD/.cache/redis"
export PATH="$PATH:$redis/bin"
if ! command -v redis-server >/dev/null; then
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$redis" --override-channels --channel conda-forge redis-server
  elif [ "$(id -u)" = 0 ]; then
    apt-get update -qq && apt-get install -y -qq redis-server
  else
    echo "redis-server is missing, so the App's replicas will not be tested. Install it, or micromamba." >&2
  fi
fi
