"""Lists the systems: which kernels spawn, move and draw which particles.

An emitter's keys give its particles their components and tags. Each rule here is a derived tag of
the component manager's, and a kernel runs on the runs that have it, in the order of its list.
"""

from firesim.ecs import Rule
from firesim.effect.compile import System, Systems
from firesim.sim.move import move, move_ballistic
from firesim.sim.spawn import spawn
from firesim.systems import dots, flame_sheets, puffs
from firesim.systems.flame_sheets import aim_flame_sheet, draw_flame_sheet, spawn_flame_sheet
from firesim.systems.sheet_motion import advect_flame_sheet, steer_flame_sheet

LOOSE = Rule(has=("velocity",), lacks=("sheet",))
SHEET, STEERED_SHEET = Rule(has=("sheet",)), Rule(has=("sheet", "steered"))
BALLISTIC = Rule(("loose",), lacks=("steered", "carried", "collision", "heading", "trail"))
LIGHT, MEDIUM, HEAVY = 8192, 4096, 2048  # the rows that are worth a thread, by the kernel's work

SYSTEMS = Systems(
    kinds={
        "trail": dots.bake_trail,
        "dot": dots.bake_dot,
        "sheet": flame_sheets.bake,
        "puff": puffs.bake,
    },
    spawn=(
        System("loose", LOOSE, spawn, LIGHT),
        System("spawn sheet", SHEET, spawn_flame_sheet, HEAVY, "sheet"),
        System("aim sheet", STEERED_SHEET, aim_flame_sheet, HEAVY, "sheet"),
    ),
    move=(
        System("ballistic", BALLISTIC, move_ballistic, LIGHT),
        System("move", Rule(("loose",), lacks=("ballistic",)), move, LIGHT),
        System("advect", Rule(("sheet",), lacks=("steered",)), advect_flame_sheet, HEAVY, "sheet"),
        System("steer sheet", STEERED_SHEET, steer_flame_sheet, HEAVY, "sheet"),
    ),
    draw=(
        System("draw trail", Rule(("trail",)), dots.draw_trails, MEDIUM, "trail"),
        System("draw dot", Rule(("dot",)), dots.draw_dots, MEDIUM, "dot"),
        System("draw sheet", SHEET, draw_flame_sheet, MEDIUM, "sheet"),
        System("draw puff", Rule(("puff",)), puffs.draw_puffs, MEDIUM, "puff"),
    ),
)
