"""All that the client decides, with no I/O, threads or clock: the sync and async drivers only carry it out."""
