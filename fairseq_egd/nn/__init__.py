"""One Transformer, one search and the fast training step. Needs torch, not fairseq."""
