"""Statistics and profiles of kernels."""
