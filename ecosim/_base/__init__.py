"""What every layer uses: the C library, errors, checks of input, outputs, signals and the machine."""
