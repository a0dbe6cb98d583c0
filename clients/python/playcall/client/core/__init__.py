"""The client's logic, which does no I/O. The blocking and asyncio drivers both run it."""
