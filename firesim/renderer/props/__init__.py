"""The props stage: a preset's props in; a depth buffer, and their light at each moment, out."""
