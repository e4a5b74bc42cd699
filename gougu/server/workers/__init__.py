"""The processes that do all of a server's work on the store, and can be killed."""
