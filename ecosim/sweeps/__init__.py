"""Parameter sweeps: many runs of one scenario, with the same results wherever they run.

- `launch` makes a `plan` from a `design`, and compares it with the `manifest` in the `folder`.
- The `coordinator` hands the missing runs to one of the `engines`, where a `job` does each from the `start`.
- The `measures` of each run become one of the `rows`, which `results` reads back as `arrays`.
"""
