"""The pieces that views are made of. Each gives a `Block` that fits the width it is given."""
