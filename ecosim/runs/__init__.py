"""Reading a recorded run."""
