#!/bin/sh
# Measures every GPU of some nodes, then names the cards that are slow, wrong or missing.
#
#     sbatch --nodes=16 --gpus-per-node=8 examples/fleet.sbatch [bench options]
#
# Submit it from a folder that all nodes share. `bench` must be on the PATH.
#SBATCH --job-name=membench
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --time=30

gpus_per_node=${SLURM_GPUS_PER_NODE:?submit with --gpus-per-node}
cards=$((SLURM_JOB_NUM_NODES * ${gpus_per_node##*:})) # the count may follow a type, as in h100:8
results=membench-$SLURM_JOB_ID

# One bad node must not stop the others, or the check.
srun --kill-on-bad-exit=0 --wait=0 --output="$results-%N.log" \
    bench --device all --counters off --out "$results/" "$@"

bench check --expect "$cards" "$results"/*.csv
