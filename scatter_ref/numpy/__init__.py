"""The scatter ops of numpy."""
