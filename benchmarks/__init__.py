"""Speed and memory, as ratios measured side by side. Run them all with `python -m benchmarks`."""
