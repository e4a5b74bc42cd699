"""What do we know? Segmentation, ontology, reasoning, triples, and the store with its one writer."""
