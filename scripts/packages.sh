# shellcheck shell=bash disable=SC2154 # setup.sh sets root
# How the scripts come by what packages.txt lists. In this order: it is there already, apt installs
# it, conda-forge has it, or they say what is missing.

own_environment=$root/build/conda-forge

# install_packages PURPOSE...: makes all that packages.txt lists for these purposes available, or exits.
install_packages() {
  if [[ -f $own_environment/gclab-stamp && -z $(conda_environment) ]]; then
    install_with_conda || exit 1
  fi
  find_missing "$@" && return
  if apt_can_serve; then install_with_apt && find_missing "$@" && return; fi
  if [ "$conda_can_serve" ] && [ "$(conda_program)" ]; then
    install_with_conda && find_missing "$@" && return
  fi
  explain_missing
  exit 1
} >&2 </dev/null

# find_missing PURPOSE...: sets `missing` to the packages and `signs` to their signs, and fails if
# there are any.
find_missing() {
  local purpose package sign
  missing=() signs=() conda_can_serve=
  if [ "$(conda_environment)" ]; then export CMAKE_PREFIX_PATH=$CONDA_PREFIX; fi
  while read -r purpose package sign; do
    if [[ " $* " != *" $purpose "* || " ${missing[*]} " == *" $package "* ]]; then continue; fi
    if is_present "$sign"; then continue; fi
    missing+=("$package") signs+=("$sign")
    if [[ $purpose == build || $purpose == test ]]; then conda_can_serve=yes; fi
  done <"$root/scripts/packages.txt"
  [ ${#missing[@]} = 0 ]
}

# is_present SIGN: see packages.txt.
is_present() {
  local sign
  for sign in ${1//|/ }; do
    case $sign in
      c++*) has_program "${CXX:-c++}" "${sign#*>=}" ;;
      */*) has_file "$sign" ;;
      *'>='*) has_program "${sign%>=*}" "${sign#*>=}" ;;
      *) has_program "$sign" ;;
    esac && return
  done
  return 1
}

# has_program NAME [LEAST_VERSION]
has_program() {
  command -v "$1" >/dev/null && { [ $# = 1 ] || is_at_least "$2" "$("$1" --version 2>&1)"; }
}

# is_at_least VERSION TEXT: the first version in the text is no lower.
is_at_least() {
  local major=${1%.*} minor=0
  if [[ $1 == *.* ]]; then minor=${1#*.}; fi
  [[ $2 =~ ([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] > major || (BASH_REMATCH[1] == major && 10#${BASH_REMATCH[2]} >= minor)))
}

# A conda environment's compiler cannot use the system's libraries.
has_file() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  if [ -z "$(conda_environment)" ] || [[ $1 != include/* ]]; then prefixes+=(/usr/local /usr); fi
  for prefix in "${prefixes[@]}"; do
    if compgen -G "$prefix/$1" >/dev/null; then return; fi
  done
  return 1
}

# With a choice, it is better not to ask for a password: on a cluster, few may use sudo.
apt_can_serve() {
  has_program apt-get || return
  local offered
  offered=$(LC_ALL=C apt-cache policy cmake 2>/dev/null) || true
  if [[ " ${missing[*]} " == *" cmake "* && $offered =~ Candidate:\ ([0-9].*) ]]; then
    is_at_least 3.25 "${BASH_REMATCH[1]}" || return
  fi
  [ "$EUID" = 0 ] ||
    { has_program sudo && { [ -z "$(conda_program)" ] || sudo -n true 2>/dev/null; }; }
}

install_with_apt() {
  local as_root=()
  if [ "$EUID" != 0 ]; then as_root=(sudo); fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  if [ "$EUID" != 0 ]; then sudo true || return; fi
  # One unreachable source, of no concern to gclab, is enough to fail an update.
  "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists that there are."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    --no-remove -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# Prints the active conda environment, if it has a compiler. Others, such as "base", are ignored.
conda_environment() {
  if [[ ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/c++ ]]; then echo "$CONDA_PREFIX"; fi
}

# In a user's shell these are often functions, which leave the program's path in a variable.
conda_program() {
  local program
  for program in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda; do
    if has_program "$program"; then echo "$program" && return; fi
  done
}

# create_environment FOLDER DESCRIPTION
create_environment() {
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(conda_program)" env create --quiet \
    --prefix "$1" --file "$2"
}

# Makes environment.yml's environment, unless it is up to date, and activates it. An environment
# cannot be moved, so the stamp has its place too.
install_with_conda() {
  local stamp=$own_environment/gclab-stamp wanted program
  wanted=$root$'\n'$(<"$root/environment.yml")
  mkdir -p "$root/build"
  {
    flock 8 # several runs may start at once
    if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
      program=$(conda_program)
      if [ -z "$program" ]; then
        echo "$own_environment is out of date, and there is no micromamba, mamba or conda to remake it."
        return 1
      fi
      echo "Installing environment.yml with $program into $own_environment (about 2 GB)"
      rm -rf "$own_environment" "$root"/build/*/build.ninja
      create_environment "$own_environment" "$root/environment.yml" || return
      echo "$wanted" >"$stamp"
    fi
  } 8<"$root/build"
  export CONDA_PREFIX=$own_environment PATH=$own_environment/bin:$PATH CXX=$own_environment/bin/c++
}

explain_missing() {
  local i sign
  echo "gclab cannot find these, which are named as Debian's packages:"
  for i in "${!missing[@]}"; do
    sign=${signs[i]%%|*}
    if [[ $sign == *'>='* ]]; then sign="${sign%>=*}, version ${sign#*>=} or later"; fi
    printf '  %-22s %s\n' "${missing[i]}" "$sign"
  done
  if has_program apt-get && [ "$EUID" != 0 ]; then
    echo "On Debian 12 or later, root can install them:"
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}"
  fi
  if [ "$conda_can_serve" ] && [ -z "$(conda_program)" ]; then
    echo "Without root, put micromamba, mamba or conda on your PATH and try again. gclab will then"
    echo "install all that it needs from conda-forge, inside $root/build."
  fi
  echo "If you have them elsewhere, add programs to PATH, and libraries' prefixes to CMAKE_PREFIX_PATH."
}
