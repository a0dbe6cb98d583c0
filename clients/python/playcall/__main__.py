from playcall.terminal import run_command


def main() -> None:
    run_command("playcall.cli")


if __name__ == "__main__":
    main()
