"""The scatter ops of torch."""
