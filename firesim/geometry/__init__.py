"""Props in, triangles out. The shapes are smooth: materials add the relief when they are drawn."""
