"""The questions that are asked of a knowledge base."""
