# shellcheck shell=bash
# Installing the programs that tests/run and .ci/run need.

fail() {
  echo "$0: $1" >&2
  exit 1
}

install_package() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  command -v apt-get >/dev/null || fail "install $*, as with \`brew install $1\`, and run this again"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "run \`apt-get install $*\` as root, and run this again"
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing $*" >&2
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends "$@"
}

# Takes programs whose packages have the same name.
need() {
  local program
  for program; do
    command -v "$program" >/dev/null || install_package "$program"
  done
}

# Chromium, its driver and fonts, and axe-core in the cache folder.
need_browser() {
  command -v chromedriver >/dev/null || install_package chromium chromium-driver fonts-liberation
  MEDIATOR_TEST_AXE=$(npm_package axe-core@4.14.1)/axe-core/axe.min.js
  export MEDIATOR_TEST_AXE
}

# Prints the `node_modules` that has a package, given as NAME@VERSION. It lies outside the clone.
npm_package() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/mediator/${1//[@\/]/-}
  # npm writes this file last.
  if [[ ! -f $folder/package-lock.json ]]; then
    need npm >&2
    npm install --loglevel=error --prefix "$folder" --ignore-scripts --no-audit --no-fund --no-update-notifier "$1" >&2 ||
      fail "cannot install $1"
  fi
  echo "$folder/node_modules"
}

# Prints the folder of a Python environment with the packages that a file lists. It lies outside the clone.
python_environment() {
  local folder
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/mediator/$(basename "$1" .txt)
  if ! cmp -s "$1" "$folder/installed.txt"; then
    need python3 >&2
    python3 -c 'import ensurepip' 2>/dev/null || install_package python3-venv >&2
    { python3 -m venv --clear "$folder" &&
      "$folder/bin/pip" install --quiet --disable-pip-version-check --requirement "$1" &&
      cp "$1" "$folder/installed.txt"; } >&2 || fail "cannot install the packages of $1"
  fi
  echo "$folder"
}
