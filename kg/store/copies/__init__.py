"""Copies of a store: exports, backups and replicas."""
