"""What happened: steps, events, the run log, replay and demonstrations."""
