import os

from playcall.terminal import run_command


def main() -> None:
    # gRPC would log a failed handshake above the one line that explains it.
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    run_command("playcall.cli")


if __name__ == "__main__":
    main()
