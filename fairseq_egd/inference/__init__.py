"""Faithful use of a trained model: splitting inputs, checking and choosing outputs."""
