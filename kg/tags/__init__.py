"""What is claimed of a document when it is indexed."""
