"""The HTTP server. Its own process only routes and checks requests; workers do all that touches the store."""
