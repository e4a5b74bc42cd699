"""What does the text that a user typed ask for?"""
