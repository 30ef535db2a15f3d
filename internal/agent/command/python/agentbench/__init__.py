"""Helpers for adapters. The harness puts this package on every agent's PYTHONPATH."""
