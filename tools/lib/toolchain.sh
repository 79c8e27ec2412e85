# shellcheck shell=bash
# Installs pinned conda-forge environments and LibTorch in the user's cache folder, and builds with them.
# Sourced by the scripts in tools/. Prints only to standard error.

AGON_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
AGON_CACHE_DIR=${AGON_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/agon}
MICROMAMBA_VERSION=2.3.3-0
MICROMAMBA_RELEASES=${AGON_MICROMAMBA_RELEASES:-https://github.com/mamba-org/micromamba-releases/releases/download}
# What LibTorch needs even on a CPU: two libraries to start, and the headers that its own include.
LIBTORCH_ESSENTIALS=(nvidia-cuda-runtime==13.0.96 nvidia-cuda-cupti==13.0.85 nvidia-cuda-crt==13.0.88)
NANOBIND_VERSION=3.1.0

say() { echo "agon: $*" >&2; }

die() {
  say "$*"
  exit 1
}

# download URL FILE
download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 3 --output "$2" "$1"
  elif command -v wget >/dev/null; then
    wget --quiet --output-document "$2" "$1"
  else
    die "install curl, wget or micromamba, and try again"
  fi || die "could not download $1"
}

# Prints the path of a conda client: one from PATH, or else a checked download of micromamba.
# conda itself is not used: a fresh one installs nothing until Anaconda's terms are accepted.
conda_client() {
  local name
  for name in micromamba mamba; do
    type -P "$name" && return
  done
  local program=$AGON_CACHE_DIR/micromamba-$MICROMAMBA_VERSION/micromamba
  if [[ ! -x $program ]]; then
    local url=$MICROMAMBA_RELEASES/$MICROMAMBA_VERSION/micromamba-linux-64 expected actual
    say "downloading micromamba $MICROMAMBA_VERSION"
    mkdir -p "${program%/*}"
    download "$url" "$program.part"
    download "$url.sha256" "$program.sha256"
    expected=$(head -c 64 "$program.sha256")
    actual=$(sha256sum <"$program.part")
    [[ ${actual%% *} == "$expected" ]] || die "$url does not match its published checksum"
    chmod +x "$program.part"
    mv "$program.part" "$program"
  fi
  echo "$program"
}

# environment_prefix NAME FILE: prints where the environment that FILE pins belongs.
environment_prefix() {
  local hash
  hash=$(grep -v '^ *#' "$2" | sha256sum)
  echo "$AGON_CACHE_DIR/$1-${hash:0:12}"
}

# environment NAME FILE: installs the environment that FILE pins, once, and prints its prefix.
environment() {
  local prefix
  prefix=$(environment_prefix "$1" "$2")
  if [[ ! -e $prefix/.complete ]]; then
    [[ $(uname -sm) == "Linux x86_64" ]] || die "Agon needs Linux on x86-64; this is $(uname -sm)"
    mkdir -p "$AGON_CACHE_DIR"
    (
      flock 9
      [[ -e $prefix/.complete ]] && exit
      client=$(conda_client) || exit
      say "installing the $1 in $prefix"
      rm -rf "$prefix"
      MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$AGON_CACHE_DIR/mamba} \
        CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$client" env create --quiet --prefix "$prefix" --file "$2" </dev/null >&2 ||
        die "could not install the $1 from $2"
      touch "$prefix/.complete"
    ) 9>"$AGON_CACHE_DIR/install.lock" || exit
  fi
  echo "$prefix"
}

# Prints cpu or cuda: what AGON_TOOLCHAIN says, or else cuda if an NVIDIA driver is loaded.
toolchain_kind() {
  case ${AGON_TOOLCHAIN:-auto} in
    cpu | cuda) echo "$AGON_TOOLCHAIN" ;;
    auto) if nvidia-smi --list-gpus 2>/dev/null | grep -q '^GPU '; then echo cuda; else echo cpu; fi ;;
    *) die "AGON_TOOLCHAIN must be auto, cpu or cuda, not $AGON_TOOLCHAIN" ;;
  esac
}

AGON_TOOLCHAIN=$(toolchain_kind) || exit
AGON_BUILD_DIR=$AGON_ROOT/build

# derived_environment_file NAME SED_SCRIPT: prints the path of an edited copy of environment.yml.
derived_environment_file() {
  local file=$AGON_CACHE_DIR/environment-$1.yml
  mkdir -p "$AGON_CACHE_DIR"
  sed -e "$2" "$AGON_ROOT/environment.yml" >"$file.$$"
  mv "$file.$$" "$file"
  echo "$file"
}

# pip_install VENV STAMP PIP_ARGUMENT...: installs into a virtual environment, once.
pip_install() {
  local venv=$1 stamp=$1/.$2
  shift 2
  [[ -e $stamp ]] && return
  (
    flock 9
    [[ -e $stamp ]] && exit
    say "installing $* in $venv"
    # -I keeps out the modules of a pip that is building Agon's wheel.
    [[ -x $venv/bin/pip ]] || "$TOOLCHAIN/bin/python" -I -m venv "$venv" || exit
    "$venv/bin/python" -I -m pip install --quiet --no-compile --no-user "$@" </dev/null >&2 ||
      die "could not install $*"
    touch "$stamp"
  ) 9>"$AGON_CACHE_DIR/install.lock" || exit
}

# Prints the folder of PyTorch's package, which holds LibTorch. The wheel is the same with and
# without a GPU. For one, the 3 GB of NVIDIA's libraries that it depends on are added beside it.
# So are the headers of nanobind, for the Python package.
libtorch() {
  local version venv
  version=$(sed -n 's/^dependencies = .*"torch==\([0-9.]*\)".*/\1/p' "$AGON_ROOT/pyproject.toml")
  venv=$TOOLCHAIN-torch-$version
  pip_install "$venv" cpu --no-deps "torch==$version" "${LIBTORCH_ESSENTIALS[@]}"
  [[ $AGON_TOOLCHAIN == cpu ]] || pip_install "$venv" cuda "torch==$version"
  pip_install "$venv" "nanobind-$NANOBIND_VERSION" --no-deps "nanobind==$NANOBIND_VERSION"
  echo "$venv"/lib/python3.*/site-packages/torch
}

# Puts the toolchain on PATH, and sets TOOLCHAIN to its prefix and LIBTORCH to PyTorch's folder.
use_toolchain() {
  TOOLCHAIN=$(environment toolchain "$AGON_ROOT/environment.yml") || exit
  LIBTORCH=$(libtorch) || exit
  export PATH=$TOOLCHAIN/bin:$PATH
  export CCACHE_DIR=$AGON_CACHE_DIR/ccache CCACHE_BASEDIR=$AGON_ROOT CCACHE_NOHASHDIR=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

# configure DIR [CMAKE_OPTION]...: prepares a build folder, unless it is ready for this
# checkout and toolchain.
configure() {
  local dir=$1 stamp="$AGON_ROOT $LIBTORCH $*"
  shift
  [[ -f $dir/.configured && $(<"$dir/.configured") == "$stamp" ]] && return
  say "configuring $dir"
  env -u CXXFLAGS -u CPPFLAGS -u LDFLAGS cmake --fresh -S "$AGON_ROOT" -B "$dir" -G Ninja \
    -DCMAKE_CXX_COMPILER="$TOOLCHAIN/bin/x86_64-conda-linux-gnu-g++" \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_LINKER_TYPE=MOLD \
    -DCMAKE_PREFIX_PATH="$TOOLCHAIN" -DAGON_TORCH_DIR="$LIBTORCH" "$@" \
    >"$dir/configure.log" 2>&1 || {
    cat "$dir/configure.log" >&2
    die "could not configure $dir"
  }
  echo "$stamp" >"$dir/.configured"
}

# build VARIANT TARGET [CMAKE_OPTION]...: brings TARGET up to date in VARIANT's build folder.
build() {
  local dir=$AGON_BUILD_DIR/$1 target=$2
  shift 2
  mkdir -p "$dir"
  (
    flock 9
    use_toolchain
    configure "$dir" "$@"
    [[ $(ninja -C "$dir" -n "$target" 2>&1) == *"no work to do"* ]] ||
      ninja -C "$dir" -k 0 -j "${AGON_BUILD_JOBS:-$(nproc)}" "$target" </dev/null >&2
  ) 9>"$dir/.lock" || exit
}

# install_components PREFIX COMPONENT...: installs parts of the release build.
install_components() {
  local prefix component
  prefix=$(realpath -m "$1")
  use_toolchain
  for component in "${@:2}"; do
    cmake --install "$AGON_BUILD_DIR/release" --prefix "$prefix" --component "$component" >/dev/null
  done
}
