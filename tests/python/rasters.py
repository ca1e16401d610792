"""Small raster files, and the terrains that come of them."""

import numpy as np
import rasterio

import ecosim

# As a map shows it, north at the top; the lowest cell is in the south-west.
NORTH_UP = np.array([[30, 31, 32, 33], [20, 21, 22, 23], [10, 11, 12, 13]])
HEIGHTS = NORTH_UP[::-1].tolist()


def terrain(**world):
    return ecosim.Simulation({"world": world}).terrain


def geotiff(path, values, *, cell=(10, -10), corner=(500_000, 4_000_030), crs="EPSG:32613", **options):
    bands = np.asarray(values).reshape(-1, *np.shape(values)[-2:])
    transform = rasterio.Affine(cell[0], 0, corner[0], 0, cell[1], corner[1])
    shape = {"count": len(bands), "height": bands.shape[1], "width": bands.shape[2], "driver": "GTiff"}
    with rasterio.open(path, "w", dtype=bands.dtype, crs=crs, transform=transform, **shape | options) as file:
        file.write(bands)
    return path
