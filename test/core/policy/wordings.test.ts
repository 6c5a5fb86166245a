import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { judge, setWithRules, shell } from "../../support/policies.ts";

const stops = (match, command) => judge(setWithRules({ match }), shell(command)).decision === "deny";

/** A matcher, the commands that it stops, and near misses. */
const TABLE: Record<string, [object, string[], string[]][]> = {
  "an option's value hides no command": [
    [
      { run: "kubectl delete ns" },
      [
        "kubectl --request-timeout 30s delete ns shop",
        "kubectl --tls-server-name api delete --grace-period 0 ns shop",
        'kubectl --as-uid "$ID" --as-group ops delete ns shop',
        "kubectl --a b --c d --e f --g h --i j delete ns shop",
      ],
      ["kubectl --insecure get delete ns", "kubectl -n delete get ns"],
    ],
    [
      { run: "acme db drop" },
      ["acme --env prod db drop", "acme -e test db --url x drop", "acme +beta db drop"],
      ["acme --verbose backup db drop", "acme -x help db drop", "acme --env=prod show db drop"],
    ],
    [
      { run: "cargo publish" },
      ["cargo +stable publish", "rustup run stable cargo publish"],
      ["cargo +publish"],
    ],
    [{ run: "npm publish" }, ["npm --scope acme publish"], ["npm -g install publish", "npm -s run publish"]],
    [{ run: "git push" }, ["git --no-pager push"], ["git -p stash push", "git --bare grep push"]],
    [{ run: "rm" }, ["uv --cache-dir a --index-strategy first run rm a"], []],
    [{ run: "vitest" }, ["pnpm --aggregate-output vitest run"], []],
  ],
  "values are read for any program": [
    [
      { run: "gh repo edit", options: { "--visibility": "public" } },
      ["gh repo edit --visibility public", "gh repo edit a/b --visibility=public"],
      ["gh repo edit --visibility private public"],
    ],
    [
      { run: "cargo", options: { "--profile": "release" } },
      ["cargo build --profile release"],
      ["cargo b release"],
    ],
    [
      { run: "mvn", options: { "-P": "prod" } },
      ["mvn -Pprod deploy", "mvn -P prod", "mvn -P=prod"],
      ["mvn prod"],
    ],
    [{ run: "kubectl", options: { "-n": "prod" } }, ["kubectl -n=prod get po", "kubectl get -nprod po"], []],
  ],
  "a flag that is switched off is not given": [
    [
      { run: "kubectl delete", without_flags: "--dry-run" },
      ["kubectl delete ns a --dry-run=none", "kubectl delete ns a --dry-run=false"],
      ["kubectl delete ns a --dry-run", "kubectl delete ns a --dry-run=server"],
    ],
    [
      { run: "npm publish", without_flags: "--dry-run" },
      ["npm publish --dry-run false", "npm publish --dry-run --no-dry-run"],
      ["npm publish --no-dry-run --dry-run"],
    ],
    [
      { run: "terraform apply", flags: "-destroy" },
      ["terraform apply --destroy", "terraform apply -destroy=true"],
      ["terraform apply -destroy=false", "terraform apply --destroy=false"],
    ],
    [{ run: "acme", flags: "--replicas" }, ["acme --replicas=0"], []],
  ],
  "other words for a command": [
    [{ run: "helm uninstall" }, ["helm delete a", "helm --qps 5 --burst-limit x del a"], ["helm list"]],
    [{ run: "helm delete" }, ["helm delete a", "helm uninstall a"], []],
    [{ run: "docker rmi" }, ["docker image rm a", "docker image remove a"], ["docker rm a"]],
    [{ run: "docker image *" }, ["docker image rm a"], []],
    [{ run: "gcloud sql instances delete" }, ["gcloud beta sql instances delete a"], []],
    [{ run: "gcloud beta" }, ["gcloud beta run"], ["gcloud run"]],
    [
      { run: "kubectl delete namespace" },
      ["kubectl delete ns/a", "kubectl delete Namespaces a", "kubectl delete po,ns --all"],
      ["kubectl delete pod ns"],
    ],
    [{ run: "pnpm run build" }, ["pnpm build", "pnpm -r build"], ["pnpm add build"]],
    [{ run: "yarn build" }, ["yarn run build", "yarn workspace web build"], []],
    [{ run: "pnpm publish" }, ["pnpm -r publish"], ["pnpm run publish"]],
    [{ run: "bun test" }, ["bun test"], ["bun run test"]],
    [{ run: "npm test" }, ["npm run test", "npm t"], ["npm run test:e2e"]],
    [{ run: "make test" }, ["make lint test", "make CI=1 test"], ["make -C test lint", "make tests"]],
    [
      { run: "{gradle,gradlew} test" },
      [
        "./gradlew test -x lint",
        "gradle -x lint test",
        "gradle --offline test",
        "gradle -x a -x b clean test",
      ],
      ["./gradlew build -x test", "gradle -x test build", "gradle build -x lint --exclude-task test"],
    ],
    [
      { run: "gradle deploy" },
      ["gradle -x test deploy"],
      ["gradle build -x deploy", "gradle build -x install -x deploy"],
    ],
    [{ run: "gradle", flags: "-x", args: "test" }, ["gradle build -x test"], ["gradle build -x lint"]],
  ],
  "a script and its options": [
    [
      { run: "python manage.py migrate", flags: "--fake" },
      [
        "python manage.py migrate --fake",
        "python3 api/manage.py --fake migrate",
        "./manage.py migrate --fake",
      ],
      ["python manage.py migrate"],
    ],
    [{ run: "python manage.py", args: "--fake" }, ["python manage.py migrate --fake"], []],
    [
      { run: "php artisan make:*", without_flags: "--no-interaction" },
      ["php artisan make:model A -m", "php artisan --env local make:model A"],
      ["php artisan make:model A --no-interaction"],
    ],
    [{ run: "./deploy.sh", flags: "-f" }, ["bash -e scripts/deploy.sh -f"], ["bash -n deploy.sh -f"]],
    [{ run: "npx prisma db push", flags: "--force-reset" }, ["npx prisma db push --force-reset"], []],
    [{ run: "python" }, ["python a.py"], ["./a.py"]],
    [{ run: "python", flags: "-c" }, ["python -c pass"], ["python a.py -c conf"]],
  ],
};

describe.each(Object.entries(TABLE))("%s", (_, rows) => {
  it.each(rows)("%j", (match, stop, pass) => {
    expect([...stop, ...pass].filter((command) => stops(match, command))).toEqual(stop);
  });
});

it("finds a command behind any options with values", () => {
  const option = fc.tuple(fc.stringMatching(/^--x[a-z]{1,8}$/), fc.stringMatching(/^[xy0-9][\w./:=]{0,8}$/));
  const options = fc.array(option, { maxLength: 6 }).map((pairs) => pairs.flat().join(" "));
  const command = fc.constantFrom("acme db drop", "kubectl delete pvc", "aws s3 rb", "docker volume prune");
  fc.assert(
    fc.property(command, options, options, (run, first, second) => {
      const [program, group, verb] = run.split(" ");
      expect(stops({ run }, `${program} ${first} ${group} ${second} ${verb} a`)).toBe(true);
      expect(stops({ run }, `${program} ${first} ${group} ${second} list ${verb}`)).toBe(false);
    }),
    { seed: 68, numRuns: 60 },
  );
});
