#!/usr/bin/env bash
# Fuzzes on a Slurm cluster: submits an array job of shards, and a job that merges them into DIR/merged.
#   slurm.sh DIR SHARDS [OPTIONS OF wavefuzz fuzz]
# It prints the number of the merging job, which exits as `wavefuzz merge` does. The nodes must see DIR, the
# current folder and the wavefuzz in PATH. sbatch's own variables, such as SBATCH_PARTITION, apply to both jobs.
set -euo pipefail

# Findings are no failure of a shard: the merging job reports them. A folder may hold the results of an earlier
# night, so the shards of each array are a set of their own.
run_shard() {
  wavefuzz fuzz --shard "$SLURM_ARRAY_TASK_ID/$2" --shard-set "$SLURM_ARRAY_JOB_ID" --jobs "$SLURM_CPUS_PER_TASK" \
    --out "$1/shard-$SLURM_ARRAY_TASK_ID" "${@:3}" || (($? == 1))
}

run_merge() {
  local array=$1 folder=$2 count=$3 shard shards=() gate=()
  for ((shard = 0; shard < count; shard++)); do shards+=("$folder/shard-$shard"); done
  while (($#)); do
    case $1 in
    --baseline | --fail-on) gate+=("$1" "$2") ;;
    --baseline=* | --fail-on=*) gate+=("$1") ;;
    esac
    shift
  done
  wavefuzz merge --out "$folder/merged" --shard-set "$array" "${gate[@]}" "${shards[@]}"
}

submit() {
  if (($# < 2)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 DIR SHARDS [OPTIONS OF wavefuzz fuzz]" >&2
    exit 2
  fi
  local array logs=${1//%/%%}
  mkdir -p "$1"
  array=$(sbatch --parsable --job-name=wavefuzz --array="0-$(($2 - 1))" --cpus-per-task="${CORES_PER_SHARD:-1}" \
    --output="$logs/shard-%a.log" "$0" --as-shard "$@")
  sbatch --parsable --job-name=wavefuzz-merge --dependency="afterany:${array%%;*}" \
    --output="$logs/merge.log" "$0" --as-merge "${array%%;*}" "$@"
}

case ${1:-} in
--as-shard) run_shard "${@:2}" ;;
--as-merge) run_merge "${@:2}" ;;
*) submit "$@" ;;
esac
