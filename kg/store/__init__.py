"""The store on disk: its generations and their one writer."""
