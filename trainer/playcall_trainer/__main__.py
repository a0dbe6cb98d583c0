from playcall.terminal import run_command


def main() -> None:
    run_command("playcall_trainer.cli", extras="trainer,server")


if __name__ == "__main__":
    main()
