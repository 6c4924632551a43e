def probe_calls(op):
    return []
