"""What a lab can measure and we cannot: agreement with hand counts, and a dilution series."""
