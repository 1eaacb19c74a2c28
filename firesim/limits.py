"""Sets how much a preset may ask for. The limits of single keys are in the schema."""

MAX_PRESET_BYTES = 1_000_000
MAX_PARTICLE_FILE_BYTES = 30_000_000  # it may hold its texture
MAX_EXTENDS_DEPTH = 16
MAX_EFFECT_DEPTH = 8
MAX_EFFECTS = 1024
MAX_EMITTERS = 4096
MAX_LIGHTS = 256
MAX_PIXELS = 64_000_000
MAX_SPRITE_SIDE = 8192
MAX_FRAMES = 100_000
MAX_SECONDS = 14_400  # the kernels' float32 clock is still good to a millisecond here
MAX_STEPS = 10_000_000
MAX_PARTICLES = 50_000_000
MAX_FLUID_CELLS = 40_000_000  # in a scene
MAX_FLUID_WORK = 200_000_000_000  # cells times steps
MAX_SEED = 2**63 - 1
