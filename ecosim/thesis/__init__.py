"""The experiments of Heinl et al. (2021), repeated with many seeds."""

from ecosim.thesis.replication import replicate

__all__ = ["replicate"]
