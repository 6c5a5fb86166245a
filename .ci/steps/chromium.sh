# Chromium, in which the dashboard is tested. Without it those tests are skipped.
if ! command -v chromium >/dev/null && ! command -v google-chrome >/dev/null; then
  if [ "$(id -u)" = 0 ]; then
    apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
  else
    echo "Chromium is missing, so the dashboard will not be tested in a browser." >&2
  fi
fi
