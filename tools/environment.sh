# Makes conda environments on first use. Sourced by ./dev, which sets $root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/kernelscope

fail() {
  echo "dev: $*" >&2
  exit 1
}

# Waits until nobody else holds the file $1, then holds it until this shell or subshell ends.
lock() {
  exec 9>>"$1"
  if command -v flock >/dev/null; then flock 9; else perl -e 'open(F, ">&=9") && flock(F, 2) or die'; fi
}

# The conda packages of an environment file, one a line. A comment `# [linux]` limits one to Linux.
packages() {
  local other_systems='/# \[linux\]/d'
  [[ $(uname) != Linux ]] || other_systems=
  sed -n -e "$other_systems" -e '/- pip:/,$d' -e 's/ *#.*//' -e '/^dependencies:/,$ s/^ *- *//p' "$1"
}

# Those from PyPI, which come last, under `- pip:`.
wheels() {
  sed -n -e 's/ *#.*//' -e '/- pip:/,$ s/^ *- *\([^:]*\)$/\1/p' "$1"
}

# Sets `installer` to a command that takes PREFIX PACKAGE... and installs from conda-forge alone.
find_installer() {
  local tool venv=$cache/rattler
  for tool in micromamba mamba conda; do
    installer=("$tool" create --yes --quiet --override-channels --channel conda-forge --no-pin --prefix)
    if type -P "$tool" >/dev/null; then return; fi
  done
  installer=("$venv/bin/python" "$root/tools/create_environment.py")
  if "$venv/bin/python" -c 'import rattler' 2>/dev/null; then return; fi
  python3 -m venv --clear "$venv" >/dev/null 2>&1 ||
    fail "install micromamba, mamba or conda, or else Python 3 with its venv module"
  "$venv/bin/python" -m pip install --quiet --only-binary :all: py-rattler </dev/null >&2 ||
    fail "could not install py-rattler from PyPI; install micromamba, mamba or conda"
}

# environment NAME FILE: prints the folder of FILE's environment. An environment cannot be moved
# into place when it is finished, so a marker says that it is.
environment() (
  local prefix installer specs=() spec
  prefix=$cache/$1-$(cksum <"$2" | cut -d ' ' -f 1)
  if [[ ! -e $prefix/.complete ]]; then
    # GCC's package writes its own folder, unquoted, into every command line.
    [[ $cache == /* && $cache != *[[:space:]]* ]] ||
      fail "cannot install into '$cache': set XDG_CACHE_HOME to an absolute path without spaces"
    mkdir -p "$cache" && lock "$cache/lock" || exit
  fi
  if [[ ! -e $prefix/.complete ]]; then
    find_installer
    while read -r spec; do specs+=("$spec"); done < <(packages "$2")
    echo "dev: installing ${2#"$root"/} into $prefix" >&2
    rm -rf "$prefix"
    "${installer[@]}" "$prefix" "${specs[@]}" </dev/null >&2 || fail "could not install ${2#"$root"/}"
    if [[ -n $(wheels "$2") ]]; then
      wheels "$2" >"$prefix/wheels.txt"
      env -u PYTHONPATH "$prefix/bin/python" -s -m pip install --quiet --no-cache-dir --only-binary :all: \
        --root-user-action ignore --requirement "$prefix/wheels.txt" </dev/null >&2 ||
        fail "could not install the PyPI packages of ${2#"$root"/}"
    fi
    touch "$prefix/.complete"
  fi
  echo "$prefix"
)
