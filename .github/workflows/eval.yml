name: eval

on:
  pull_request:
    branches: [main]
    paths-ignore: ["leaderboard/**"]
  push:
    branches: [main]
  schedule:
    - cron: "0 9 * * *"
  workflow_dispatch:
    inputs:
      suite:
        description: A built-in suite's name, or a suite file or folder
        default: scenarios/
      agent_command:
        description: The agent, as for --agent-command; leave it blank for the reference solver
        default: ""
      compare_threshold:
        description: The fall in a score that counts as a regression
        default: "0.05"

permissions: {}

concurrency:
  group: eval-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  eval:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          run-args: ${{ !inputs.agent_command && '--agent reference' || '' }}
          agent-command: ${{ inputs.agent_command }}
          suite: ${{ inputs.suite }}
          threshold: ${{ inputs.compare_threshold }}
