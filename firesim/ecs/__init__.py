"""Records which row of which component belongs to which particle.

It keeps the relations and the caller keeps the data. It needs only numpy and knows nothing of fire.
"""

from firesim.ecs.manager import CapacityError, Manager, Remap
from firesim.ecs.table import Rule, Run

__all__ = ["CapacityError", "Manager", "Remap", "Rule", "Run"]
