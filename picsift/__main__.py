"""The entry point of the `picsift` command."""

import gc


def main() -> None:
    # Imports create many lasting objects, which the garbage collector would scan again and again.
    gc.disable()
    from picsift import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
