"""Landscapes: generated from noise, or read from rasters."""

from ecosim.terrain.builder import has_sources, terrain_of, with_terrain
from ecosim.terrain.cover import LandCover, land_cover
from ecosim.terrain.terrain import Terrain

__all__ = ["LandCover", "Terrain", "has_sources", "land_cover", "terrain_of", "with_terrain"]
