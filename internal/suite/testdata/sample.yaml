suite:
  name: Café checks
  version: "1.0"
  description: Two tasks, one with every setting.

weights:
  success: 0.8
  efficiency: 0.2

tasks:
  - id: margins
    title: Margins
    family: data_pipeline
    scenario: margin_hotspots
    difficulty: easy
    description: Find the best margin.
    tags: [data, quick]
    default_seeds: [1, 2]
    budget:
      max_runtime_seconds: 30
      max_tool_calls: 4
    chaos:
      failure_rate: 0.5
      failure_types: [429, timeout]
      seed: 7
  - id: limiter
    title: Limiter
    family: repo_patch
    scenario: rate_limit_boundary
    difficulty: medium
    description: Fix the limiter.
