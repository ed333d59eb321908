# shellcheck shell=bash
# What the experiments share: the binary, a scratch folder, timed runs and the choice of sources.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
weir=${WEIR:-$root/build/weir}
store= # the one being measured

say() { echo "${0##*/}: $*" >&2; }
fail() { say "$@" && exit 1; }

# Checks for the programs, and makes a scratch folder that lasts until the script ends.
start() { # WORK_FOLDER PROGRAM...
    local program
    for program in "${@:2}" "$weir" /usr/bin/time jq; do
        command -v "$program" >/dev/null || fail "$program is missing"
    done
    mkdir -p "$1"
    scratch=$(mktemp -d "$1/scratch.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
}

describe_machine() {
    local processor
    processor=$(awk -F ': ' '/^model name/ { print $2; exit }' /proc/cpuinfo)
    echo "$("$weir" --version), $(nproc) cores of ${processor:-$(uname -m)}"
}

store_fact() { "$weir" info "$store" --json | jq -r ".$1"; }

# Prints a reservoir sample of the largest component. The generator is Park and Miller's, because
# each awk has a different rand().
choose_sources() { # COUNT
    local largest
    largest=$("$weir" wcc "$store" --top 1 | cut -f 1)
    "$weir" wcc "$store" | awk -v largest="$largest" -v count="$1" '
        BEGIN { state = 1 }
        $2 == largest {
            state = state * 48271 % 2147483647
            slot = ++seen <= count ? seen : 1 + state % seen
            if (slot <= count) chosen[slot] = $1
        }
        END { for (slot = 1; slot in chosen; slot++) print chosen[slot] }'
}

timed() { /usr/bin/time -f '%e %M' -o "$scratch/time" "$@"; }

# Prints weir's seconds, its bytes read and its peak KiB.
run_weir() { # BUDGET_MIB COMMAND ARGUMENT...
    timed "$weir" "$2" "$store" "${@:3}" --memory "$1M" --stats "$scratch/stats" -o /dev/null
    jq .seconds,.bytes_read "$scratch/stats"
    cut -d ' ' -f 2 "$scratch/time"
}
