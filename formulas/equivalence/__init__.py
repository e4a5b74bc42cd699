"""Which formulas are rearrangements of each other? A key for each class, and the family that an equation is of."""
