#!/bin/bash
# Merges the shards of the array whose job id is the first argument, and compares them with the
# results before. Any further arguments are those of `phasefuzz report`.
#SBATCH --job-name=phasefuzz-report
#SBATCH --mem=2G
#SBATCH --time=1:00:00
set -u

job=$1
shift
if [ -e results/latest ] && ! [ results/latest -ef "results/$job" ]; then
    set -- --against results/latest "$@"
fi

phasefuzz report "results/$job" --html "results/$job/report.html" "$@"
status=$?

# The page is written once the findings that still fail have been carried on.
if [ -e "results/$job/report.html" ]; then
    ln -sfn "$job" results/latest
fi
exit $status
