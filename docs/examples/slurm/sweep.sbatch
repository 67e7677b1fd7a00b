#!/bin/bash
# One shard of a sweep for each task of the array. The arguments are those of `phasefuzz sweep`.
#SBATCH --job-name=phasefuzz
#SBATCH --array=1-4
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=2G
#SBATCH --time=10:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))

# A requeued task has the same numbers, so it finds its folder and goes on where it was.
exec phasefuzz sweep "$@" --resume \
    --seed "$SLURM_ARRAY_JOB_ID" \
    --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
    --jobs "$SLURM_CPUS_PER_TASK" \
    --out "results/$SLURM_ARRAY_JOB_ID/shard-$shard"
