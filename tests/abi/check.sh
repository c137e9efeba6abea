#!/usr/bin/env bash
# Holds the library against the last release's. Arguments: the library, and --renew to make it that.
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/support/shell.sh
. "$here/../support/shell.sh"
hash abidw abidiff 2>/dev/null || skip "abigail-tools is not installed"
[[ $(uname -m) == x86_64 ]] || skip "the baseline is of x86-64"

# The library's own debugging information shows its private structs, and not the error codes. So
# this is what an application sees: each export with its version and its type in the headers.
echo 'typedef struct _ArvCamera ArvCamera;' >arv.h
{
  printf '#include <gpugrab/%s.h>\n' gpugrab aravis flat
  echo 'GgError error_codes;'
  nm -D --defined-only "$1" | sed -nE 's/.* (gg_\w+)@@GG_([0-9]+)\.([0-9]+)$/__typeof__ (\1) *\1_\2_\3;/p'
} >interface.c
read -ra flags <<<"$(pkg-config --cflags gio-2.0)"
cc -g -shared -fPIC -I. -I"$here/../../include" "${flags[@]}" interface.c -o interface.so
abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --type-id-style hash interface.so >libgpugrab.abi

[[ ${2:-} != --renew ]] || cp libgpugrab.abi "$here"
abidiff --no-added-syms "$here/libgpugrab.abi" libgpugrab.abi || fail "the interface has changed"
