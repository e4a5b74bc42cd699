"""From the plan that SPARQL gathered to documents in order, with the evidence for each."""
