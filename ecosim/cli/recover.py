"""`ecosim recover`."""

import ecosim
from ecosim.cli.info import summary
from ecosim.cli.options import RunFile
from ecosim.storage import recovery


def recover(path: RunFile) -> None:
    """Turn the file of a killed run into plain HDF5."""
    print("recovered" if recovery.recover(path) else "nothing to do: the file was closed properly")
    with ecosim.open(path) as run:
        print(summary(run))
