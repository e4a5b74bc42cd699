"""The front door: command line, HTTP and pages."""
