from playcall_trainer.compiler import compile_policy
from tests.languages.godot.project import project
from tests.support.godot import headless

TRANSPORTS = ("websocket", "local")
# Godot's TLS client cannot give a certificate of its own.
CLIENT_CERTIFICATES = False


def driver():
    return headless(project(), "--script", "driver.gd")


def local_driver(policies):
    (folder := project() / "policies").mkdir(exist_ok=True)
    for name, path in policies.items():
        (folder / f"{name}.gd").write_text(compile_policy(path.read_bytes(), "gdscript", name).source, encoding="utf-8")
    return driver()
