name: auto-merge-submissions

# This event has a token that can write, even for a fork's pull request. So no
# step may check out or run anything of that, or put its words in a command.
on:
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review]
    branches: [main]
    paths: ["leaderboard/submissions/**"]

permissions: {}

# Not one group for all: GitHub would drop all but the newest waiting run.
concurrency:
  group: auto-merge-submissions-${{ github.event.pull_request.number }}

jobs:
  merge:
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: main
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          # A job with privileges builds from nothing that another job left.
          cache: false
      - name: Build agentbench
        run: .github/scripts/build.sh
      - name: Judge and merge
        env:
          GH_TOKEN: ${{ github.token }}
        run: python3 -BS .github/scripts/auto_merge.py
