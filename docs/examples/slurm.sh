#!/usr/bin/env bash
# Fuzzes on a Slurm cluster: submits an array job of shards, and a job that merges them into DIR/merged.
#   slurm.sh DIR SHARDS [OPTIONS OF wavefuzz fuzz]
# It prints the number of the merging job, which exits as `wavefuzz merge` does. The nodes must see DIR, the
# current folder and the wavefuzz in PATH. sbatch's own variables, such as SBATCH_PARTITION, apply to both jobs.
set -euo pipefail

# Findings are no failure of a shard: the merging job reports them.
run_shard() {
  local folder=$1/shard-$SLURM_ARRAY_TASK_ID
  wavefuzz fuzz --shard "$SLURM_ARRAY_TASK_ID/$2" --jobs "$SLURM_CPUS_PER_TASK" --out "$folder" "${@:3}" || (($? == 1))
  touch "$folder.done"
}

# A folder may hold the results of an earlier night, so only its mark shows that a shard has run now.
run_merge() {
  local folder=$1 count=$2 shard shards=() baseline=() status=0
  for ((shard = 0; shard < count; shard++)); do shards+=("$folder/shard-$shard"); done
  while (($#)); do
    case $1 in
    --baseline) baseline=("$1" "$2") ;;
    --baseline=*) baseline=("$1") ;;
    esac
    shift
  done
  wavefuzz merge --out "$folder/merged" "${baseline[@]}" "${shards[@]}" || status=$?
  for shard in "${shards[@]}"; do
    [[ -e $shard.done ]] && continue
    echo "$shard did not finish; see $shard.log" >&2
    status=3
  done
  return "$status"
}

submit() {
  if (($# < 2)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 DIR SHARDS [OPTIONS OF wavefuzz fuzz]" >&2
    exit 2
  fi
  local array logs=${1//%/%%}
  mkdir -p "$1"
  rm -f "$1"/shard-*.done
  array=$(sbatch --parsable --job-name=wavefuzz --array="0-$(($2 - 1))" --cpus-per-task="${CORES_PER_SHARD:-1}" \
    --output="$logs/shard-%a.log" "$0" --as-shard "$@")
  sbatch --parsable --job-name=wavefuzz-merge --dependency="afterany:${array%%;*}" \
    --output="$logs/merge.log" "$0" --as-merge "$@"
}

case ${1:-} in
--as-shard) run_shard "${@:2}" ;;
--as-merge) run_merge "${@:2}" ;;
*) submit "$@" ;;
esac
