"""The files of runs and checkpoints, in HDF5, and their twin in memory."""
