name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    container: debian:12 # The oldest system that has MLIR 19, so that the wheel suits the most.
    steps:
      - run: apt-get update && apt-get install --yes gh git make
      - uses: actions/checkout@v4
      - run: make test-dist
      - run: gh release create "$GITHUB_REF_NAME" build/dist/* --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
