"""The files of word processors, and the equations in them."""
