name: validate-submissions

on:
  pull_request:
    branches: [main]
    paths: ["leaderboard/**", "cmd/**", "internal/**", "docs/**", "go.*", ".github/**"]
  push:
    branches: [main]
    paths: ["leaderboard/**", "cmd/**", "internal/**", "docs/**", "go.*", ".github/**"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: validate-submissions-${{ github.ref }}
  cancel-in-progress: true

jobs:
  validate:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Build agentbench
        run: .github/scripts/build.sh
      - name: Validate
        run: agentbench validate-submissions --json
