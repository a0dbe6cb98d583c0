"""Fails on a circle of imports through a package's `__init__.py`. import-linter compares only siblings."""

from graphlib import TopologicalSorter

import grimp

if __name__ == "__main__":
    graph = grimp.build_graph("playcall", "playcall_server", "playcall_trainer", cache_dir=None)
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()
