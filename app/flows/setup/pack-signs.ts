/** Which packs a repository's files suggest. */
import { decodeLossy } from "../../core/base/text.ts";
import { listCommittable } from "../../git/committable.ts";
import { readWorkingTree } from "../../git/working-tree.ts";

interface Signs {
  /** Matches the path of a file anywhere in the repository, with a slash in front. */
  name: RegExp;
  /** Matches the text of one of the `MANIFESTS`. */
  text?: RegExp;
}

const SIGNS: Record<string, Signs> = {
  databases: {
    name: /\.(sql|prisma)$|\/(alembic\.ini|manage\.py|artisan|database\.yml|(knexfile|drizzle\.config)\.\w+)$|\/(supabase|db\/migrate)\//,
    text: /\b(postgres(ql)?|psycopg2?|asyncpg|pgx|mysql2?|mariadb|mongo(db|ose)?|pymongo|(io)?redis|sqlalchemy|typeorm|sequelize|sqlx|diesel)\b|"pg"/i,
  },
  kubernetes: {
    name: /\/(Chart|kustomization|helmfile|skaffold)\.ya?ml$|\/Tiltfile$|\/(k8s|kubernetes)\/.*\.ya?ml$/,
  },
  cloud: {
    name: /\.(tf|bicep)$|\/((fly|wrangler|netlify|railway|samconfig)\.toml|(vercel|firebase|cdk|wrangler)\.jsonc?|(serverless|cloudbuild|buildspec|azure|Pulumi)\.ya?ml|Procfile|\.gcloudignore)$/,
    text: /\b(aws-sdk|boto3|google-cloud)\b|@azure\//,
  },
  infrastructure: {
    name: /\.(tf|tofu)$|\/(terragrunt\.hcl|(Pulumi|serverless)\.ya?ml|cdk(tf)?\.json|samconfig\.toml|sst\.config\.ts|Vagrantfile)$/,
  },
  containers: { name: /\/(Docker|Container)file(\.\w+)?$|\/(docker-)?compose(\.[\w-]+)?\.ya?ml$/ },
  publishing: {
    name: /\.(gemspec|nuspec|podspec)$|\/\.changeset\/|\/(\.releaserc|\.release-it|\.goreleaser)(\.\w+)?$|\/(lerna\.json|jsr\.json|\.npmignore)$/,
    text: /"(publishConfig|prepublishOnly|files)"\s*:|^\[build-system\]|^(categories|keywords) = /m,
  },
  system: { name: /\.(service|timer)$|\/(ansible\.cfg|crontab|cloud-init\.ya?ml)$/ },
  github: { name: /^\/\.github\// },
};

const MANIFESTS = [
  "package.json",
  "pyproject.toml",
  "requirements.txt",
  "Cargo.toml",
  "go.mod",
  "Gemfile",
  "compose.yaml",
  "docker-compose.yml",
];

/** Other people's code, samples and thymus's own files say nothing of what the project works with. */
const NO_SIGN =
  /\/(node_modules|vendor|third_party|fixtures|testdata)\/|^\/\.(thymus\/|github\/(.*thymus|CODEOWNERS))/;

/** Finds the packs that the repository's files suggest, each with the file nearest the top that does. */
export async function findSuggestedPacks(root: string): Promise<Map<string, string>> {
  const depthOf = (name: string): number => name.split("/").length;
  const names = (await listCommittable(root)).filter((name) => !NO_SIGN.test(`/${name}`));
  const texts = [...readWorkingTree(root, MANIFESTS)].map(
    ([name, file]) => [name, decodeLossy(file.read())] as const,
  );
  const suggested = new Map<string, string>();
  for (const [pack, signs] of Object.entries(SIGNS)) {
    const [byName] = names
      .filter((name) => signs.name.test(`/${name}`))
      .sort((a, b) => depthOf(a) - depthOf(b));
    const file = byName ?? texts.find(([, text]) => signs.text?.test(text))?.[0];
    if (file !== undefined) suggested.set(pack, file);
  }
  return suggested;
}
