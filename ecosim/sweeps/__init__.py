"""Parameter sweeps: many runs of one scenario, with the same results wherever they run."""
