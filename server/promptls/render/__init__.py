"""Schemas as text for people and models. Any value renders, and its text never becomes code."""
