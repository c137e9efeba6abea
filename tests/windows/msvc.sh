#!/usr/bin/env bash
# The headers and the import library, for Microsoft's dialect and linker as Clang and LLD have them.
# MinGW's C headers stand in for Microsoft's, and GLib is told to be too old to want C++'s.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

glib=$ROOT/conda/Library
compile=(clang --driver-mode=cl --target=x86_64-pc-windows-msvc /nologo /c /W4 /WX /GS- /Zl "/I$SOURCE/include"
  -imsvc "$glib/include/glib-2.0" -imsvc "$glib/lib/glib-2.0/include" -imsvc /usr/share/mingw-w64/include /FI./crt.h
  /DGLIB_VERSION_{MIN_REQUIRED,MAX_ALLOWED}"=GLIB_VERSION_2_66")

printf '%s\n' '#include <_mingw.h>' {'#undef','#define'}' __MINGW_'{ATTRIB_NORETURN,ATTRIB_DEPRECATED,NOTHROW} >crt.h
for header in "$SOURCE"/include/gpugrab/*.h; do
  echo "#include <gpugrab/$(basename "$header")>" >header.c
  for language in /TC /TP; do
    "${compile[@]}" -imsvc "$glib/include/aravis-0.8" $language header.c || fail "$header does not compile with $language"
  done
done

# It has no C runtime and links no GLib.
"${compile[@]}" /Foprogram.obj -- "$SOURCE/tests/windows/msvc-program.c"
printf '%s\n' 'LIBRARY kernel32.dll' EXPORTS ExitProcess >kernel32.def
llvm-dlltool -m i386:x86-64 -d kernel32.def -l kernel32.lib
lld-link /entry:start /subsystem:console /nodefaultlib /opt:ref program.obj kernel32.lib "$BUILD/gpugrab.lib" /out:program.exe
cp "$BUILD/gpugrab.dll" .
status=0
"$ROOT/tools/wine" program.exe || status=$?
[[ $status == 42 ]] || fail "the program ended with $status"

diff <(nm -D --defined-only "$(dirname "$GPUGRAB")/libgpugrab.so" | grep -oE '\bgg_\w+' | sort) \
  <(x86_64-w64-mingw32-objdump -p gpugrab.dll | grep -E '^\s+\[ *[0-9]+\] ' | grep -oE '\] gg_\w+$' | cut -c3- | sort) ||
  fail "the DLL does not export what the Linux library does"
