# The real agents run in a network namespace, whose loopback `ip` brings up.
if ! command -v ip >/dev/null && [ "$(id -u)" = 0 ]; then
  apt-get update -qq && apt-get install -y -qq iproute2
fi
