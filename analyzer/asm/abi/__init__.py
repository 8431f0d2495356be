"""Kernels as the runtime sees them: entries, descriptors and metadata."""
