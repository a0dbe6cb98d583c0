"""StarCraft II through PySC2, and a simulator of its MoveToBeacon map with the same spaces."""
