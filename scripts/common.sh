# Set-up steps that the other scripts share. Each does nothing where its work is already done.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

say() { echo "== $*" >&2; }

install_system_packages() {
  local package missing=() elevate=()
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian or Ubuntu. Going on, and assuming the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "Installing ${missing[*]}"
  [ "$(id -u)" = 0 ] || elevate=(sudo)
  "${elevate[@]}" apt-get update -qq
  for package in "${missing[@]}"; do
    [ -z "$(apt-cache madison "$package")" ] || continue
    say "This release has no package $package. Build on Debian 12 or a newer system. The wheel that"
    say "scripts/build-wheel makes on Debian 12 also installs on Ubuntu 22.04."
    exit 2
  done
  "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Takes requirements as pip does.
install_python_packages() {
  [ -x .venv/bin/pip ] || python3 -m venv .venv
  say "Installing $* into .venv"
  .venv/bin/pip install --quiet "$@" >&2
}

python_packages=(torch numpy cloudpickle)

# Takes options for CMake. The Python packages are downloaded meanwhile.
build() {
  local download status=0
  install_python_packages "${python_packages[@]}" &
  download=$!
  say "Building"
  cmake -S . -B build -G Ninja --log-level=WARNING "$@" >&2 && cmake --build build >&2 || status=$?
  wait "$download"
  return "$status"
}

# Inductor's kernels need Python.h, which python3-dev has.
set_up_product() {
  install_system_packages g++ cmake ninja-build pkg-config python3-dev python3-venv libcli11-dev \
    libcurl4-openssl-dev libdw-dev libeigen3-dev libelf-dev libfmt-dev libglib2.0-dev libkainjow-mustache-dev libpugixml-dev \
    libseccomp-dev libsqlite3-dev libsqlitecpp-dev libtomlplusplus-dev libxgboost-dev libz3-dev \
    libzydis-dev nlohmann-json3-dev tao-pegtl-dev "$@"
}

set_up_development() {
  set_up_product git libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev "$@"
  python_packages+=(pytest pytest-xdist)
}
