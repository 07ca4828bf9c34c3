"""`python finetune.py DATA --out DIR` is `picsift finetune`. Launchers can start it as a script."""

import sys

from picsift.cli import main

if __name__ == "__main__":
    main(["finetune", *sys.argv[1:]])
