from hardware import short_benches  # noqa: F401
