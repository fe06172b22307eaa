"""The program starts here. This imports nothing until Ctrl-C can be answered quietly."""

_INTERRUPTED = 130


def run() -> None:
    try:
        from ctxscope.cli.start import main

        main()
    except KeyboardInterrupt:
        raise SystemExit(_INTERRUPTED) from None


if __name__ == "__main__":
    run()
