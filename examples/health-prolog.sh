#!/bin/sh
# Tests a job's GPUs before it starts. In slurm.conf:
#
#     Prolog=/etc/slurm/health-prolog.sh
#
# If a prolog fails, Slurm drains the node and requeues the job.
PATH=/usr/local/bin:/usr/bin:/bin # a prolog is given none; bench must be on it
folder=/var/log/membench

# Slurm names the job's GPUs here, so those of other jobs are left alone.
[ -n "${CUDA_VISIBLE_DEVICES:-}" ] || exit 0
export CUDA_DEVICE_ORDER=PCI_BUS_ID # as Slurm numbers them

# A card that has fallen off the bus shows only in the count. CUDA may show just one MIG slice.
cards=$(printf '%s\n' "$CUDA_VISIBLE_DEVICES" | tr , '\n' | grep -c .)
case $CUDA_VISIBLE_DEVICES in *MIG-*) cards=1 ;; esac

test_cards() {
    verdicts=$(bench health --expect "$cards" --out "$1" 2>&1)
    status=$?
    [ $status -eq 0 ] || printf '%s\n' "$verdicts" | logger -t "membench-job-$SLURM_JOB_ID"
}

# Each set of GPUs keeps only its last two runs. Status 2 means that another file is in their way,
# which says nothing of the cards.
test_cards "$folder/gpus-$CUDA_VISIBLE_DEVICES.csv"
[ $status -ne 2 ] || test_cards /dev/null

# A card that is merely busy is `incomplete`, with status 1, and must not drain the node.
[ $status -le 1 ] && ! printf '%s\n' "$verdicts" | grep -q -e '^FAIL' -e '^Expected'
