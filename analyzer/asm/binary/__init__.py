"""Machine code: objects, bundles and host programs."""
