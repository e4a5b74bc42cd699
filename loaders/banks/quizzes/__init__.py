"""Question banks as learning platforms export them: Moodle XML, GIFT and QTI."""
