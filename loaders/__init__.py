"""Which documents, paragraphs and formulas are in this file?"""
