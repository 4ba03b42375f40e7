"""The stages from which every recipe is composed.

threshold -> descriptors -> scaling -> selection -> discretisation -> classifier

The first two take a photo of one specimen to a row of a table; the others are fitted to a table.
"""
