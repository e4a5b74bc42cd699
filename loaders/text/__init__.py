"""What all formats share: formulas in running text, inline marks, roles, and the problems of a paper."""
