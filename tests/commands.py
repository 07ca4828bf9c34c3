"""Runs the command line in this process."""

import json

from picsift.cli import main


def runner(library, capsys):
    """A function that runs a command on `library`, checks its exit `code` and gives its output."""

    def run(*arguments, code=0):
        try:
            main([*map(str, arguments), "--library", str(library)])
        except SystemExit as stop:
            assert stop.code == code, capsys.readouterr().err
        else:
            assert code == 0
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else out + err

    return run
