"""The one way to rasterio, with the network switched off in the GDAL and PROJ below it."""

import ctypes
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ecosim._base.errors import ScenarioError

_SETTINGS = {
    "AAIGRID_DATATYPE": "Float64",  # left to guess, GDAL reads "nan" among whole numbers as 0
    "GRASSASCIIGRID_DATATYPE": "Float64",
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    # A user's own settings must not hide a side file.
    "GDAL_DISABLE_READDIR_ON_OPEN": "FALSE",
    "GDAL_PAM_ENABLED": "YES",
}


@contextmanager
def offline_rasterio(key: str) -> Iterator[Any]:
    """The module. What GDAL raises inside comes out as a `ValueError`."""
    try:
        import rasterio
        import rasterio.warp
        from rasterio import _base, _err
    except ImportError:
        raise ScenarioError(
            f"{key}: this format or coordinate system needs rasterio: pip install 'ecosim[gis]'"
        ) from None
    gdal = ctypes.CDLL(_base.__file__)  # rasterio has no switch for PROJ's download of datum grids
    was_online = gdal.OSRGetPROJEnableNetwork()
    gdal.OSRSetPROJEnableNetwork(0)
    try:
        with warnings.catch_warnings(), rasterio.Env(**_SETTINGS):
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            warnings.simplefilter("ignore", rasterio.errors.NodataShadowWarning)
            warnings.simplefilter("ignore", PendingDeprecationWarning)  # rasterio's own use of affine
            yield rasterio
    except (_err.CPLE_BaseError, rasterio.errors.RasterioError) as error:
        raise ValueError(str(error.__cause__ or error)) from None
    finally:
        gdal.OSRSetPROJEnableNetwork(was_online)
