"""Landscapes: generated from noise, or read from rasters."""

from ecosim.terrain.builder import has_sources, terrain_of, with_terrain
from ecosim.terrain.terrain import Terrain

__all__ = ["Terrain", "has_sources", "terrain_of", "with_terrain"]
