"""The SPARQL protocols, apart from any web framework, and the processes that do a server's work."""
