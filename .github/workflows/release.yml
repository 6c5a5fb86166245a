# Builds the package, the App's image and the Actions from a tag, and keeps them as the run's artifact.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  build:
    name: Build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@6044e13b5dc448c55e2357c09f80417699197238 # v6.2.0
        with:
          node-version: 24
          package-manager-cache: false # a release takes nothing from a cache that other runs wrote
      - run: npm ci --ignore-scripts
      - run: npm run bundle
      - name: Pack the package and the Actions
        run: .ci/release "$GITHUB_REF_NAME" "$RUNNER_TEMP/release"
      - name: Build the image
        run: |
          version="${GITHUB_REF_NAME#v}"
          docker build --tag "thymus:$version" .
          docker run --rm "thymus:$version" --version
          docker save --output "$RUNNER_TEMP/release/thymus-image-$version.tar" "thymus:$version"
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: release
          path: ${{ runner.temp }}/release
          if-no-files-found: error
