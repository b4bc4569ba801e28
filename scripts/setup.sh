# shellcheck shell=bash
# Sourced by the scripts that need packages or a build. It writes only to standard error, and leaves
# standard input and the working folder alone.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

# is_present SIGN: see packages.txt.
is_present() {
  case $1 in
    */*) compgen -G "/usr/$1" || compgen -G "/usr/local/$1" ;;
    *) command -v "$1" ;;
  esac >/dev/null
}

# install_packages PURPOSE...: whatever packages.txt lists for these purposes and is missing.
install_packages() {
  local purpose package sign missing=() as_root=()
  while read -r purpose package sign; do
    if [[ " $* " == *" $purpose "* && " ${missing[*]} " != *" $package "* ]]; then
      is_present "$sign" || missing+=("$package")
    fi
  done <"$root/scripts/packages.txt"
  if [ ${#missing[@]} = 0 ]; then return; fi

  if ! is_present apt-get; then
    echo "This system has no apt. Install its equivalents of these Debian packages, then try again:"
    printf '  %s\n' "${missing[@]}"
    exit 1
  fi
  if [ "$EUID" != 0 ]; then
    if ! is_present sudo; then
      echo "Packages are missing, and there is no sudo. As root, run:"
      echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # One unreachable source, of no concern to gclab, is enough to fail an update.
  "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists that there are."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    --no-remove -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
} >&2 </dev/null

# build PRESET TARGET...: says nothing if they are up to date.
build() (
  local preset=$1 folder=$root/build/$1
  shift
  mkdir -p "$folder"
  exec 9<"$folder"
  flock 9 # several runs may start at once
  # A checkout that was moved or copied still names the old place in its cache.
  if [ ! -f "$folder/build.ninja" ] ||
    ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
    cmake -S "$root" --preset "$preset" --fresh >/dev/null
  fi
  NINJA_STATUS='[%f/%t] ' ninja -C "$folder" -j "$(nproc)" "$@" 2>&1 | show_progress "$folder"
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
