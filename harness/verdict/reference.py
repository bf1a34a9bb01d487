"""Usage: reference.py OUTPUT.csv RUN.csv...  Keeps what `bench check` needs of the runs."""

import csv
import sys
from pathlib import Path

COLUMNS = (
    "format,run,gpu,experiment,variant,x_name,x,params,value,unit,status,role,flags,level,revision,"
    "quantity,better,ecc,sm_count,memory_bytes,dram_peak_gbs,pcie_generation,pcie_width"
)


def main(output: Path, runs: "list[Path]") -> None:
    with output.open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, COLUMNS.split(","), extrasaction="ignore")
        writer.writeheader()
        for run in runs:
            with run.open(encoding="utf-8", newline="") as rows:
                writer.writerows(row for row in csv.DictReader(rows) if row["status"] == "ok")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
