"""examples/time-a-launch.cu on a GPU. Its 4 MiB lie in L2, or nearly so."""

import re
import subprocess
import sys

SKIPPED = 77

result = subprocess.run(sys.argv[1], stdout=subprocess.PIPE, text=True, check=False)
print(result.stdout, end="")
if result.returncode == 1 and result.stdout.startswith(("no GPU", "the driver supports")):
    sys.exit(SKIPPED)
time = re.fullmatch(r"([\d.]+) us, on warm caches\n", result.stdout)
sys.exit(0 if result.returncode == 0 and time and 0.5 < float(time[1]) < 1000 else 1)
