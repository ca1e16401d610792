"""Batches of rays against animals, food and the terrain. It needs no EGL."""

from ecosim.rays.batch import Hits, raycast

__all__ = ["Hits", "raycast"]
