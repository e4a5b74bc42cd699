"""Looking through the ontology without a query."""
