# shellcheck shell=bash
# The set-up that the scripts share. Source it; it runs nothing by itself.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv
# Else PoCL compiles each kernel again for each size of work-group.
export POCL_WORK_GROUP_SPECIALIZATION=0

# Debian 12's packages for each job.
declare -A debian_packages=(
  [build]="g++ cmake ninja-build ccache pkg-config libfmt-dev libflatbuffers-dev
    flatbuffers-compiler flatbuffers-compiler-dev libcli11-dev nlohmann-json3-dev libzip-dev
    libprotozero-dev libpng-dev libjpeg62-turbo-dev libexif-dev libsndfile1-dev libspeexdsp-dev
    libutfcpp-dev opencl-c-headers"
  [python]="python3-venv python3-dev"
  [test]="libgtest-dev libgmock-dev libbenchmark-dev doctest-dev binutils graphviz dpkg-dev file git
    libmapbox-variant-dev"
  [integrations]="chromium iproute2 pocl-opencl-icd ocl-icd-libopencl1 oclgrind libclblast-dev"
  [lint]="clang-16 clang-format-16 clang-tidy-16 git shellcheck"
  [emulation]="g++ make xz-utils bochsbios vgabios busybox-static isolinux syslinux-common
    genisoimage cpio"
  [arm64]="g++-aarch64-linux-gnu qemu-user llvm-19 libstdc++6:arm64 libfmt-dev:arm64
    libflatbuffers-dev:arm64 libzip-dev:arm64 libpng-dev:arm64 libjpeg62-turbo-dev:arm64
    libexif-dev:arm64 libsndfile1-dev:arm64 libspeexdsp-dev:arm64 libgtest-dev:arm64 libgmock-dev:arm64"
  [armnn]="libarmnn-dev libarmnn-cpuref-backend22"
  [clang]="clang-16 libclang-rt-16-dev llvm-16"
)

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# is_installed NAME[:ARCHITECTURE]: with no architecture, a library for another does not count.
is_installed() {
  local wanted=${1#*:}
  [[ $1 == *:* ]] || wanted="($(dpkg --print-architecture 2>/dev/null)|all)"
  [[ $(dpkg-query --show --showformat='${db:Status-Status} ${Architecture},' "$1" 2>/dev/null) =~ (^|,)installed\ $wanted, ]]
}

apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if [[ $(id -u) != 0 ]]; then
    has sudo || fail "sudo is missing. As root, run: apt-get update && apt-get install $*"
    as_root=(sudo "${as_root[@]}")
  fi
  say "Installing Debian packages: $*"
  [[ $* != *:arm64* ]] || "${as_root[@]}" dpkg --add-architecture arm64
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" apt-get -qq install --yes --no-install-recommends "$@" >/dev/null
}

# need_system_packages JOB...: installs what is missing on Debian 12, and lists it elsewhere.
need_system_packages() {
  local job package missing=()
  for job in "$@"; do
    for package in ${debian_packages[$job]}; do
      is_installed "$package" || missing+=("$package")
    done
  done
  if ((${#missing[@]} == 0)); then
    return
  elif is_debian_12; then
    apt_install "${missing[@]}"
  else
    say "This is not Debian 12, so nothing is installed. If a step fails, install your system's" \
      "counterparts of these Debian packages: ${missing[*]}"
  fi
}

# Prints the pins of the named dependency groups. Debian 12's pip cannot read these itself.
python_pins() {
  "$venv/bin/python" - "$root/pyproject.toml" "$@" <<'PYTHON'
import pathlib, sys, tomllib
groups = tomllib.loads(pathlib.Path(sys.argv[1]).read_text())["dependency-groups"]
print(*sorted({pin for name in sys.argv[2:] for pin in groups[name]}), sep="\n")
PYTHON
}

# need_python_packages GROUP...: installs what .venv lacks of pyproject.toml's groups.
need_python_packages() {
  local pip=("$venv/bin/python" -m pip --disable-pip-version-check) pins present pin missing=()
  if ! present=$("${pip[@]}" freeze 2>/dev/null | tr 'A-Z_' 'a-z-'); then
    say "Creating $venv"
    python3 -m venv "$venv"
  fi
  pins=$(python_pins common "$@")
  while read -r pin; do
    grep -qxF "${pin/\[*\]/}" <<<"$present" || missing+=("$pin")
  done <<<"$pins"
  if ((${#missing[@]} > 0)); then
    say "Installing Python packages into $venv: ${missing[*]}"
    "${pip[@]}" install --quiet "${missing[@]}"
  fi
}

# need_python_folder GROUP: installs just the group's pins into .venv/GROUP, apart from the others.
need_python_folder() {
  local folder=$venv/$1 pins
  mapfile -t pins < <(python_pins "$1")
  [[ $(cat "$folder/pins" 2>/dev/null) != "${pins[*]}" ]] || return 0
  say "Installing Python packages into $folder: ${pins[*]}"
  rm -rf "$folder"
  "$venv/bin/python" -m pip --disable-pip-version-check install --quiet --no-deps \
    --target "$folder" "${pins[@]}"
  echo "${pins[*]}" >"$folder/pins"
}

# build PRESET [TARGET...]: builds everything or those targets, and sets $build_folder.
build() {
  local report
  has cmake || fail "cmake is missing"
  say "Building with the preset $1"
  report=$(cmake -S "$root" --preset "$1" --log-level=WARNING)
  build_folder=${report##*Build files have been written to: }
  shift
  cmake --build "$build_folder" --target "${@:-all}" >&2
}

# run_ctest ARGUMENT...: the C++ tests of $build_folder.
run_ctest() {
  ctest --test-dir "$build_folder" --output-on-failure --no-tests=error \
    --parallel "$(getconf _NPROCESSORS_ONLN)" "$@"
}

# run_pytest ARGUMENT...: on the command and the package of $build_folder.
run_pytest() {
  JUNCO=$build_folder/junco PYTHONPATH=$build_folder/python "$venv/bin/python" -m pytest "$@"
}
