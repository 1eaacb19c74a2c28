"""Simulates flame sheets: particles born in rows, each drawn as a patch of one surface.

Each particle carries two ghosts, which stand where its neighbours in the row and the column would.
The air and the forces move all three, so it knows how its patch is stretched without reading
another particle. A fold seen edge on piles many patches into one line, which is what makes a flame
look crisp.
"""
