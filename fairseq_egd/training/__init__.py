"""What each update learns from: passes, phases, rewards and validation. Needs torch, not fairseq."""
