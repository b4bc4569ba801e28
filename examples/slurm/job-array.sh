#!/bin/bash
# Runs the lines that `gclab compare --print-jobs` prints, as a Slurm job array.
#
#   sbatch --array=1-$(wc -l <jobs.txt) job-array.sh jobs.txt      task n runs line n
#   sbatch --array=1-200 job-array.sh jobs.txt 25                  25 lines to a task
#
# A run whose result is there already is skipped, so after a failure submit the same command again.
# Each task has a node to itself, since runs on one machine disturb one another.
#SBATCH --job-name=gclab
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --requeue
#SBATCH --output=gclab-%A_%a.log
set -euo pipefail

list=${1:-} per_task=${2:-1} task=${SLURM_ARRAY_TASK_ID:-}
if [[ ! -f $list || ! $per_task =~ ^[1-9][0-9]*$ || ! $task =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: sbatch --array=1-TASKS job-array.sh JOBS_FILE [LINES_PER_TASK]" >&2
  exit 2
fi

mapfile -t -s $(((task - 1) * per_task)) -n "$per_task" lines <"$list"
if [ ${#lines[@]} = 0 ]; then
  echo "$list has no lines for task $task" >&2
  exit 2
fi

status=0
for line in "${lines[@]}"; do
  sh -c "$line" </dev/null || status=$?
done
exit $status
