"""The derived index: which paragraphs hold each term and formula."""
