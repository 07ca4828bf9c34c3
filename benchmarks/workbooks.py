"""Read and label workbooks whose empty cells are formatted to the last row or the last column.

python -m benchmarks.workbooks [--rows 1000000] [--baseline CHECKOUT]

Each figure is the CPU time and peak memory of a new process. The baseline is another checkout of
picsift. Linux only, since other systems count memory differently.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import openpyxl
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

HEADER = ["SKU", "Photo", "Title", "Label", "Price", "Gross"]
FILLED_ROWS = 500
JOBS = {
    "read as a table": "read_table(path)",
    "read as a list": "read_list(path)",
    "read and export": "table = read_table(path); with_columns("
    "table, ['kind', 'score'], {where: ['mug', 0.5] for where, _ in table.rows}, '.xlsx')",
}
PROGRAM = """
import pathlib, sys, time
from picsift.errors import InputError
from picsift.tables import read_list, read_table
from picsift.tables.writing import with_columns
path = pathlib.Path(sys.argv[1])
try:
    {job}
except InputError:
    print("refused, ", end="")
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{{time.process_time():.1f}} CPU s, {{int(peak) / 1e6:.2f}} GB")
"""


def write_workbook(path, rows, columns):
    """Write a small table, and give the empty cells up to `rows` and `columns` a format."""
    book, plain = openpyxl.Workbook(), io.BytesIO()
    book.active.append(HEADER)
    book.active["A1"].font = Font(bold=True)  # so that there is a style number 1
    for row in range(2, FILLED_ROWS + 1):
        book.active.append([row, f"{row}.jpg", f"Mug {row}", f"kind {row}", 10, f"=E{row}*1.2"])
    book.save(plain)
    cells = [f'<c r="{get_column_letter(at)}#" s="1"/>' for at in range(1, columns + 1)]
    to_the_right, whole_row = "".join(cells[len(HEADER) :]), f'<row r="#">{"".join(cells)}</row>'
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            if name.endswith("sheet1.xml"):
                *filled, end = text.split("</row>")
                lines = [
                    f"{line}{to_the_right.replace('#', str(row))}</row>"
                    for row, line in enumerate(filled, start=1)
                ]
                lines += (whole_row.replace("#", str(r + 1)) for r in range(FILLED_ROWS, rows))
                text = "".join([*lines, end])
            target.writestr(name, text, zipfile.ZIP_DEFLATED, compresslevel=1)


def measure(checkout, job, path):
    command = [sys.executable, "-c", PROGRAM.format(job=job), path]
    return subprocess.check_output(command, cwd=checkout, text=True).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--baseline", type=Path)
    options = parser.parse_args()
    checkouts = [Path(__file__).parents[1], *filter(None, [options.baseline])]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stock.xlsx")
        for rows, columns in ((options.rows, len(HEADER)), (FILLED_ROWS, 16_384)):
            write_workbook(path, rows, columns)
            print(f"{rows:,} rows of {columns:,} formatted cells")
            for name, job in JOBS.items():
                print(f"  {name:18}", *(measure(c, job, path) for c in checkouts), sep=" | ")


if __name__ == "__main__":
    main()
