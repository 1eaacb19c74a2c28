"""Sheets: particles born in rows, each drawn as its own patch of a surface, so that they tile.

Each carries two ghosts, which stand where its neighbours in the row and the column would. The air
and the forces move all three, so it knows how its patch is stretched and reads no other. A fold
seen edge on piles many patches into one line, which is what makes a flame look crisp.
"""
