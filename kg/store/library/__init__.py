"""What the store knows of users' files beside their triples: the catalogue, uploads, and all that was removed."""
