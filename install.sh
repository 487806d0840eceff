#!/bin/sh
# Installs Rein's single-file binary for the current user.
set -eu

usage() {
  cat <<'TEXT'
Usage: install.sh SOURCE [SHA256]

SOURCE is the address of a release's files, a folder that holds them, or the binary itself.
Without SHA256, the checksum comes from the .sha256 file beside the binary.
The binary goes to $REIN_INSTALL_DIR, or to ~/.local/bin.
TEXT
}

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit 1
}

fetch() {
  case $1 in
    http://* | https://*)
      command -v curl >/dev/null || fail "downloading needs curl. Install it, or pass a local file."
      curl --fail --silent --show-error --location --proto-redir =https --output "$2" "$1"
      ;;
    *) cp -- "$1" "$2" ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

case ${1:-} in
  -h | --help) usage && exit 0 ;;
  "" | -*) usage >&2 && exit 2 ;;
esac

case $(uname -m) in
  x86_64 | amd64) arch=x64 ;;
  aarch64 | arm64) arch=arm64 ;;
  *) fail "there is no binary for $(uname -m). Install the npm package instead." ;;
esac
name=rein-$(uname -s | tr '[:upper:]' '[:lower:]')-$arch
source=${1%/}
[ -f "$source" ] || [ "${source##*/}" = "$name" ] || source=$source/$name

folder=${REIN_INSTALL_DIR:-$HOME/.local/bin}
mkdir -p "$folder"
# Beside the target, so that the last step is one rename and a running Rein keeps its file.
draft=$(mktemp -d "$folder/.rein-XXXXXX")
trap 'rm -rf "$draft"' EXIT
trap 'exit 1' HUP INT TERM

fetch "$source" "$draft/rein" || fail "cannot get $source."
expected=${2:-}
if [ -z "$expected" ]; then
  fetch "$source.sha256" "$draft/sum" || fail "cannot get $source.sha256. Pass the checksum as the second argument."
  expected=$(cat "$draft/sum")
fi
expected=$(printf '%s\n' "$expected" | tr A-F a-f | sed -n 's/^[^0-9a-f]*\([0-9a-f]\{64\}\).*/\1/p')
actual=$(sha256 <"$draft/rein")
[ "$actual" = "$expected" ] ||
  fail "the checksum of $source is $actual, not ${expected:-the text given}. Nothing was installed."

chmod 755 "$draft/rein"
version=$("$draft/rein" --version) || fail "$source does not run on this machine. Nothing was installed."
mv -f "$draft/rein" "$folder/rein"
printf 'Installed Rein %s as %s/rein\n' "$version" "$folder"
case :$PATH: in
  *:"$folder":*) ;;
  *) printf 'Add %s to your PATH.\n' "$folder" ;;
esac
