# shellcheck shell=bash
# Sourced by the scripts. Each need_* function finds a tool or installs it, and says so when it does.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

cache=${HOPWIRE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hopwire}
wasm_target=wasm32-unknown-unknown
conda_rust=1.96.0
cargo_leptos=0.3.11

say() { printf '==> %s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

# from_conda NAME PACKAGE...: installs into the cache once, and puts it first on PATH.
from_conda() {
  local folder=$cache/$1
  shift
  if [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]]; then
    has micromamba || return 1
    say "Installing $* from conda-forge into $folder"
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >&2 || return 1
    echo "$*" >"$folder/.installed"
  fi
  export PATH=$folder/bin:$PATH
}

from_debian() {
  has apt-get && [[ $EUID == 0 ]] || return 1
  say "Installing $* with apt-get"
  apt-get update -qq >&2 && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "$@" >/dev/null
}

at_least() { [[ $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]; }

rust_is_recent() {
  has rustc && at_least "$(rustc --version | cut -d ' ' -f 2)" "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
}

need_rust() {
  has cc || from_debian build-essential || fail "Install a C compiler, then run this again."
  if rust_is_recent; then
    [[ -d $(rustc --print target-libdir --target $wasm_target) ]] && return
    if has rustup && [[ ! -f $cache/rust/.installed ]]; then
      say "Adding the $wasm_target target with rustup"
      rustup target add $wasm_target >&2 && return
    fi
  fi
  from_conda rust "rust=$conda_rust" "rust-std-$wasm_target=$conda_rust" ||
    fail "Install a current Rust from https://rustup.rs and run 'rustup target add $wasm_target'; or install micromamba."
}

need_node() {
  has node && at_least "$(node --version | tr -d v)" 22.18 && return
  from_conda node nodejs=22 || fail "Install Node.js 22.18 or later, or micromamba, then run this again."
}

need_packages() {
  cmp --silent "$1/package-lock.json" "$1/node_modules/.installed" && return
  say "Installing the npm packages of $1"
  npm --prefix "$1" ci >&2
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}

# Sets HOPWIRE_CHROMIUM, unless Playwright's own browser is to be used.
need_chromium() {
  local name
  [[ -n ${HOPWIRE_CHROMIUM:-} ]] && return
  has chromium || has chromium-browser || has google-chrome || from_debian chromium fonts-inter || true
  for name in chromium chromium-browser google-chrome; do
    if has $name; then
      HOPWIRE_CHROMIUM=$(command -v $name)
      export HOPWIRE_CHROMIUM
      return
    fi
  done
  say "Installing Playwright's Chromium"
  npm --prefix end2end exec playwright install chromium >&2
}

need_shellcheck() {
  has shellcheck || from_debian shellcheck || from_conda shellcheck shellcheck || fail "Install shellcheck, then run this again."
}

# from_cargo PROGRAM VERSION CRATE [OPTION]...
from_cargo() {
  export PATH=$cache/tools/bin:$PATH
  has "$1" && [[ $("$1" --version) == *" $2"* ]] && return
  say "Building $3 $2 into $cache/tools, which takes a few minutes"
  cargo install --debug --locked --root "$cache/tools" --version "$2" "${@:3}" >&2
}

need_cargo_leptos() {
  # One of its dependencies asks for Rust 1.96, and builds with 1.95.
  from_cargo cargo-leptos $cargo_leptos cargo-leptos --features no_downloads --ignore-rust-version
  from_cargo wasm-bindgen "$(sed -n 's/^wasm-bindgen = { version = "=\([^"]*\)".*/\1/p' Cargo.toml)" wasm-bindgen-cli --bin wasm-bindgen
}

# Leaves target/release/hopwire, wherever Cargo builds.
build_release() {
  local built=${CARGO_TARGET_DIR:-target}/release/hopwire
  [[ -f $built ]] || say "Building Hopwire; the first time takes about a quarter of an hour on two cores"
  cargo build --release --locked >&2
  if [[ ! $built -ef target/release/hopwire ]]; then
    mkdir -p target/release
    cp -f "$built" target/release/hopwire
  fi
}
