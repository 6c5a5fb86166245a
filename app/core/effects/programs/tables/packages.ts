import type { Table } from "../grammar.ts";

const NPX = "-p,--package= -c,--call=script -w,--workspace= --prefix= --registry= <command>";
const UV_RUN = `--with,-w= --with-requirements= --with-editable= --from= --extra= --group= --only-group= --package=
  --env-file= --index= --index-url= <command>`;
const PIP_INSTALL = `-r,--requirement=read -c,--constraint=read -e,--editable= -t,--target=fill --prefix=fill
  --root=fill -i,--index-url= --extra-index-url= -f,--find-links= --only-binary= --no-binary= --platform=
  --python-version= --upgrade-strategy= --dry-run:dry`;

/** Package managers and build tools. What they keep in their own caches is not an effect. */
export const PACKAGES: Table = {
  npm: `--prefix,-C= -w,--workspace= --registry= --cache= --userconfig= --loglevel= --tag= --otp= --access=
    --omit= --include= -g -s -D -E -f -y --workspaces,-ws --if-present --ignore-scripts <subcommand>`,
  "npm exec": NPX,
  "npx|pnpx|bunx": NPX,
  pnpm: `+scripts -C,--dir=cwd -F,--filter= --filter-prod= --registry= --reporter= --loglevel= --package=
    --workspace-concurrency= --store-dir= -r -w -s -g -D --workspace-root --parallel --stream --if-present <subcommand>`,
  "pnpm exec|dlx": "<command>",
  yarn: "+scripts -s -D -T --cwd=cwd --registry= --network-timeout= --cache-folder= --mutex= <subcommand>",
  "yarn exec|dlx": "-p,--package= <command>",
  bun: "+scripts -b,--bun --hot --watch --cwd=cwd -F,--filter= -e,--eval= -p,--print= <subcommand>",
  "bun x": NPX,
  corepack: "<command>",

  pip: "--python= --proxy= --cache-dir= --log=write --timeout= --retries= --trusted-host= <subcommand>",
  "pip install": PIP_INSTALL,
  "pip download|wheel": "-r,--requirement=read -d,--dest,-w,--wheel-dir=fill -i,--index-url=",
  "pip uninstall": "-r,--requirement=read",
  uv: "--directory=cwd --project= -p,--python= --cache-dir= --config-file= --color= <subcommand>",
  "uv pip|tool|python|cache": "<subcommand>",
  "uv pip install": PIP_INSTALL,
  "uv add|remove|sync": "-r,--requirements=read --group= --extra= --optional= --package= --index=",
  "uv venv": "--prompt= <write>",
  "uv run": UV_RUN,
  "uv tool run": UV_RUN,
  uvx: `-p,--python= ${UV_RUN}`,
  "pipx|poetry|pipenv|pdm|hatch|rye|pixi|bundle": "<subcommand>",
  "pipx run": "--spec= --python= <command>",
  "poetry run": "<command>",
  "pipenv run": "<command>",
  "pdm run": "<command>",
  "hatch run": "<command>",
  "rye run": "<command>",
  "pixi run": "-e,--environment= <command>",
  "bundle exec": "<command>",
  "conda|mamba|micromamba": "-n,--name= -p,--prefix= -c,--channel= <subcommand>",
  "conda run": "--cwd=cwd <command>",
  "mamba run": "--cwd=cwd <command>",
  "micromamba run": "--cwd=cwd <command>",

  cargo:
    "-C=cwd --manifest-path= -p,--package= -F,--features= --target= --target-dir=fill -j= -Z= --config= --color= -q -v <subcommand>",
  "rustup run": "<data> <command>",
  go: "+words -C=cwd -o=write -run= -tags= -ldflags= -count= -timeout= <subcommand>",
  "go mod": "<subcommand>",
  "apt|apt-get": "-o,--option= -t,--target-release= -c= <subcommand>",
  "brew|gem|apk|dnf|yum|composer|dotnet|rustup": "<subcommand>",
};
