"""Individual-based ecosystem simulation."""
