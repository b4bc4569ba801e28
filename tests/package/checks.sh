# shellcheck shell=bash disable=SC2034,SC2154 # the scripts use small, and setup.sh sets root
# Sourced by the scripts that use gclab as others get it. It moves to an empty folder.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export CMAKE_GENERATOR=Ninja CMAKE_EXPORT_COMPILE_COMMANDS=ON CMAKE_BUILD_PARALLEL_LEVEL
CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

small=(cache "entries=20000" "ops=200000")

fail() { echo "FAILED: $*" >&2; exit 1; }
quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2; fail "$*"; }; }
printed() { grep -qE -- "$1" "$scratch/log" || { cat "$scratch/log" >&2; fail "no '$1' in that"; }; }

# compares PROGRAM COLLECTORS ARGUMENT...: each collector finishes, and is in the table and the report.
compares() (
  local program=$1 collectors=$2 collector
  shift 2
  cd "$(mktemp -d -p "$scratch")" || exit
  quietly "$program" compare "$@" --collectors "$collectors" --runs 1
  for collector in ${collectors//,/ }; do
    printed "$collector"
    grep -q "\"$collector\"" gclab-out/report.html || fail "the report lacks $collector"
  done
  [ "$(grep -rhoE --include='*.json' '"checksum": ?"[0-9a-f]+"' gclab-out | uniq -c | wc -l)" = 1 ] ||
    fail "the checksums of $collectors differ"
  ! grep -rLE --include='*.json' '"checksum": ?"[0-9a-f]+"' gclab-out | grep . ||
    fail "those runs did not finish"
)

# runs_lisp BUILD_FOLDER PROGRAM: the embedding example works, and inherits no flags from gclab.
runs_lisp() {
  local flags demo=$root/examples/embed/demo
  for flags in '-Xmx4m' '-Xmx4m -XX:+UseSerialGC --collect-every=2003 --verify'; do
    "$2" "$flags" <"$demo.lisp" 2>log | diff - "$demo.out" || fail "lisp $flags: $(cat log)"
    printed '^[1-9][0-9]+ collections'
  done
  grep '"command".*examples/embed/main.cpp' "$1/compile_commands.json" >log
  ! grep -E ' -(W|m|f)' log || fail "gclab forces those flags on its user"
}
