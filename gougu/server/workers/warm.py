"""Importing this loads all that searches need. The process that workers are forked from does so, once for them all."""

import gc

from formulas.matching.index import warm_up
from kg.store.generations import fingerprint
from kg.text.words import load_dictionary

fingerprint()
load_dictionary()
warm_up()
# The collector would otherwise write to these objects, and so copy their pages into every worker.
gc.freeze()
