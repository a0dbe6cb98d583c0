from playcall.terminal import run_command


def main() -> None:
    run_command("playcall_server.cli", extras="server")


if __name__ == "__main__":
    main()
