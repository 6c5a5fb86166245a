# thymus 0.1.0, built from this repository's history, from which the upgrade is tested. Without it that test is skipped.
release="$PWD/.cache/thymus-0.1.0"
if [ -f "$release/dist/cli.js" ]; then
  :
elif git cat-file -e '2ad1a05^{commit}' 2>/dev/null; then
  rm -rf "$release.part" && mkdir -p "$release.part"
  git archive 2ad1a05 | tar -x -C "$release.part"
  (cd "$release.part" && npm ci --no-audit --no-fund && rm -rf node_modules test)
  rm -rf "$release" && mv "$release.part" "$release"
else
  echo "This clone lacks the commit of 0.1.0, so the upgrade will not be tested. Fetch the whole history." >&2
fi
