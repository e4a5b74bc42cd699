"""Question banks: formats that hold records, and what their columns mean."""
