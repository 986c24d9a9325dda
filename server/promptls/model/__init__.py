"""Schemas, requests and findings: the words that every other package speaks. No I/O."""
