# shellcheck shell=bash
# Sourced by the scripts that need packages or a build. It writes only to standard error, and leaves
# standard input and the working folder alone.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

source "$root/scripts/packages.sh"

# build PRESET TARGET...: says nothing if they are up to date.
build() (
  local preset=$1 folder=$root/build/$1
  shift
  mkdir -p "$folder"
  exec 9<"$folder"
  flock 9 # several runs may start at once
  # The cache names the checkout's place, which may have moved, and the libraries that it found.
  if [ ! -f "$folder/build.ninja" ] ||
    ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt" ||
    [ "$(cat "$folder/environment" 2>/dev/null)" != "$(conda_environment)" ]; then
    rm -f "$folder/build.ninja"
    cmake -S "$root" --preset "$preset" --fresh >/dev/null || return
    conda_environment >"$folder/environment"
  fi
  NINJA_STATUS='[%f/%t] ' ninja -C "$folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" 2>&1 | show_progress "$folder"
) >&2 </dev/null

# show_progress FOLDER: passes on the compiler's messages, and counts Ninja's steps on a terminal.
show_progress() {
  local line has_begun=
  while IFS= read -r line; do
    case $line in
      'ninja: Entering'* | 'ninja: no work'* | *'Re-checking globbed'* | '-- '*) ;;
      \[*/*\]\ *)
        [ "$has_begun" ] || echo "Building in $1 (a few minutes, the first time)"
        has_begun=yes
        if [ -t 1 ]; then printf '%s\033[K\r' "${line%% *}"; fi
        ;;
      *) printf '%s\n' "$line" ;;
    esac
  done
  if [ "$has_begun" ] && [ -t 1 ]; then printf '\033[K'; fi
}
