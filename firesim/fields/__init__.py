"""Works on grids of numbers: converts colour, samples, blurs and measures distance."""
