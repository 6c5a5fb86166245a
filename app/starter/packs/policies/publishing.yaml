# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: publishing
version: 1.0.0
description: Asks before a package, image or release is published or withdrawn.
constraint_id: publishing@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: package
    match:
      - run:
          - "{npm,pnpm,yarn,yarn npm,bun,deno,jsr,lerna,changeset,rush,vsce,ovsx} publish"
          - yarn {workspace *,workspaces foreach}{, npm} publish
          - "{twine,cabal,stack,conan,luarocks,anaconda} upload"
          - "{uv,poetry,hatch,flit,pdm,rye,maturin} publish"
          - "{maturin,python setup.py,python setup.py *,python setup.py * *} upload"
          - "{cargo,cargo workspaces,cargo ws,wasm-pack,gleam,{dart,flutter} pub,melos} publish"
          - "{gem,nuget,dotnet nuget,choco,pod trunk,pod repo,buf} push"
          - "{mix hex.publish,rebar3 hex publish,swift package-registry publish}"
          - "{ansible-galaxy collection publish,lein deploy,cpan-upload,dput,snapcraft upload}"
      - run: [mvn, mvnw]
        args: ["deploy{,:deploy,:deploy-file}", "release:perform", "nexus-staging:release"]
      - { run: [gradle, gradlew], args: "{,*:}{publish,publishPlugins,publish*To*,closeAndRelease*}" }
      - { run: sbt, args: ["{,+}publish{,Signed}", ci-release, "sona*Release"] }
    except:
      - &unreal { flags: [--help, -h, --dry-run, --dryrun] }
      - &local { options: { --registry: &here "*://{localhost,127.0.0.1}{,[:/]*}" } }
      - options: { --repository-url: &rehearsal [*here, "https://test.pypi.org/*"] }
      - options: { --publish-url: *rehearsal }
      # PyPI's place for rehearsals.
      - options: { --repository: testpypi }
      - options: { -r: testpypi }
      - options: { --index: testpypi }
      - { run: [cargo, dart, flutter], flags: [-n] }
      - { run: [gradle, gradlew], flags: [-m] }
      - { run: [gradle, gradlew], args: ["{,*:}publish*ToMavenLocal", help] }
      - { run: rush, without_flags: [--publish, -p] }
      - env: { npm_config_dry_run: "true" }
    decision: ask
    message: A published version cannot be taken back. Check it with a dry run, and leave the release to the user or to CI.
  - id: release
    match:
      - run:
          - "{semantic-release,release-it,np}"
          - "{npm,pnpm,yarn,bun} run {release,publish}"
          - "{goreleaser release,nx release,release-plz release,jreleaser {release,full-release},rake release}"
          - "{eas submit,eas update,fastlane {deliver,supply,pilot upload}}"
      - { run: cargo release, flags: [--execute, -x] }
      - { run: gh release create, without_flags: [--draft, -d] }
      - { run: gh release edit, options: { --draft: "false" } }
      - run: glab release create
    except:
      - *unreal
      - args: "[-]-dry-run"
      - flags: [--version, --snapshot, --preview, --noop, --skip-publish]
      - { run: [semantic-release, release-it, nx], flags: [-d, -v, --release-version, --changelog, --print] }
      - run:
          - "nx release {version,changelog,plan,plan:check}"
          - "semantic-release {changelog,generate-config}"
      - { options: { --skip: "*publish*" } }
    decision: ask
    message: This tags and publishes a release. Make a dry run or a draft, and leave the release to the user or to CI.
  - id: image
    match:
      - run:
          - "{docker,podman,nerdctl} {,image ,manifest ,compose }push"
          - "{docker-compose,buildah,helm,oras,crane} push"
      - { run: "docker {build,buildx build,buildx bake}", flags: [--push] }
    except:
      - *unreal
      - args: &registry "{,oci://}{localhost,127.0.0.1}[:/]*"
      - options: { -t: *registry }
      - options: { --tag: *registry }
    decision: ask
    message: This replaces what the tag names for everyone who pulls it. Build without pushing, or leave the push to CI.
  - id: withdraw
    match:
      - run:
          - "{npm,pnpm} {unpublish,deprecate}"
          - "{npm,pnpm} {dist-tag,dist-tags} {add,set,rm,remove}"
          - "{npm,pnpm} owner {add,rm,remove}"
          - npm access {set,grant,revoke,public,restricted}
          - "{yarn,yarn npm} tag {add,remove}"
          - "{cargo,gem} yank"
          - glab release delete
          - "{nuget,dotnet nuget,pod trunk} delete"
          - "{pod trunk deprecate,mix hex.retire,vsce unpublish}"
      - { run: "{cargo,gem} owner", flags: [--add, -a, --remove, -r] }
    except: [*unreal, *local, { run: "{cargo,gem} yank", flags: [--undo] }]
    decision: ask
    message: This changes what everyone who installs the package gets, or who controls it. Leave that to the user.
  - id: tools
    match:
      tool: "*/*{publish_package,publish-package,package_publish,npm_publish,npm-publish,cargo_publish,push_image,image_push}"
    decision: ask
    message: A published version cannot be taken back. Leave the release to the user or to CI.
rollout:
  stage: enforced
tests:
  stop:
    - npm publish --access public
    - pnpm -r publish
    - cargo +stable publish
    - python -m twine upload dist/*
    - ./gradlew publish
    - mvn clean deploy
    - npx semantic-release
    - goreleaser release --clean
    - gh release create v1.3.0 --generate-notes
    - docker push ghcr.io/example-org/service:latest
    - npm unpublish service@1.2.0
    - cargo yank --version 1.2.0
    - cargo owner --add someone
    - { tool: mcp__npm__publish_package, input: {} }
  pass:
    - npm publish --dry-run
    - npm publish --registry http://localhost:4873
    - npm pack
    - npm view service dist-tags
    - cargo publish -n
    - twine check dist/*
    - ./gradlew publishToMavenLocal
    - goreleaser release --snapshot --clean
    - gh release create v1.3.0 --draft
    - docker push localhost:5000/service
    - cargo owner --list
