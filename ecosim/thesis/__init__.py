"""The experiments of Heinl et al. (2021), repeated with many seeds."""

from ecosim.thesis.replicating import replicate

__all__ = ["replicate"]
