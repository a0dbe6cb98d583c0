import ast
from collections import defaultdict
from pathlib import Path

import playcall.aio

ROOT = Path(__file__).parents[2]
FOLDERS = "benchmarks", "clients/python", "examples", "server", "tests", "trainer"


def test_no_two_classes_share_a_name_but_the_blocking_and_asyncio_twins():
    files = defaultdict(list)
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")):
        generated = "_pb2" in path.name or "node_modules" in path.parts
        for node in () if generated else ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef) and not ("aio" in path.parts and node.name in playcall.aio.__all__):
                files[node.name].append(str(path.relative_to(ROOT)))
    assert "Client" in files
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
