"""What every op has in common: arguments, rules, addressing, reductions, the plan and its trace."""
