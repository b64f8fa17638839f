"""What console.py checks. Each check has pages of its own."""
