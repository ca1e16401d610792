"""The live C object, and every change that can be made to it."""
