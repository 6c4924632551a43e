"""The scatter ops of tf."""
