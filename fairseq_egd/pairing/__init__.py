"""Ways to make training pairs out of two unaligned corpora."""
