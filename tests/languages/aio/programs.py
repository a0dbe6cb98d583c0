from tests.languages.python import programs as blocking

TRANSPORTS = blocking.TRANSPORTS


def driver():
    return [*blocking.driver(), "--asyncio"]
