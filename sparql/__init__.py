"""How is it asked? Queries, extension functions, search, evaluation and the protocol."""
