name: publish-leaderboard

on:
  push:
    branches: [main]
    paths: ["leaderboard/**", "cmd/**", "internal/**", "go.*", "README.md", ".github/**"]
  # A merge made with GITHUB_TOKEN starts no workflow by its push.
  workflow_run:
    workflows: [auto-merge-submissions, eval]
    types: [completed]
  workflow_dispatch:

permissions: {}

jobs:
  publish:
    if: >-
      github.event_name != 'workflow_run' ||
      contains(fromJSON('["push", "schedule", "pull_request_target"]'), github.event.workflow_run.event)
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    # On the job, so that a run which is skipped cannot displace one that waits.
    concurrency:
      group: pages
    permissions:
      actions: read
      contents: read
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: main
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          # A job with privileges builds from nothing that another job left.
          cache: false
      - name: Build agentbench
        run: .github/scripts/build.sh
      - name: Write the CI status
        env:
          GH_TOKEN: ${{ github.token }}
        run: python3 -BS .github/scripts/ci_status.py leaderboard/site
      - name: Build the site
        env:
          LEADERBOARD_SIGNING_KEY: ${{ secrets.LEADERBOARD_SIGNING_KEY }}
        run: agentbench build-leaderboard ${LEADERBOARD_SIGNING_KEY:+--signing-key-env=LEADERBOARD_SIGNING_KEY}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: leaderboard/site
      - id: deploy
        uses: actions/deploy-pages@v5
