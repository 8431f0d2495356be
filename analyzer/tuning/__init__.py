"""What bears on a kernel's speed: its registers, occupancy and loops, and the profile of a launch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analyzer.tuning.profile import Profile

__all__ = ["Profile"]


def __getattr__(name: str) -> Any:
    """A profile needs NumPy, which `stats` can often do without."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("analyzer.tuning.profile").Profile
