"""Documents to triples and index rows: pure work, in this process, in several, or on a cluster."""
