"""What does this formula say, and how alike are two?"""
