"""Landscapes: generated from noise, or read from rasters."""

from ecosim.terrain.builder import terrain_of, with_terrain
from ecosim.terrain.terrain import Terrain

__all__ = ["Terrain", "terrain_of", "with_terrain"]
