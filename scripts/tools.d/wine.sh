# wine has a root of its own, as its libraries are no business of the other programs.
get_wine() {
  local root=$tools/wine
  local libraries=$root/usr/lib/x86_64-linux-gnu extra=$root/extra
  unpack_debian 'Run the Windows tests in a Debian container for amd64.' \
    wine64 libwine libz-mingw-w64 libunwind8 binutils-mingw-w64-x86-64
  mkdir -p "$extra"
  cp "$root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$extra"
  # Go's runtime takes its random bytes from a library that wine 8 lacks. This one passes the call on.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$extra/forward.def"
  "$root/usr/bin/x86_64-w64-mingw32-ld" --shared --entry 0 -o "$extra/bcryptprimitives.dll" "$extra/forward.def"
  # Debian's script names its place in the system.
  ln -sf wineserver64 "$root/usr/lib/wine/wineserver"
  launcher wineserver <<END
exec "$root/usr/lib/wine/wineserver64" "\$@"
END
  # Without Mono and Gecko, wine downloads nothing.
  launcher wine <<END
export WINESERVER="$tools/bin/wineserver" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
system=\${WINEPREFIX:?}/drive_c/windows/system32
[ -d "\$system" ] || { mkdir -p "\$system" && cp "$extra"/*.dll "\$system"; }
exec "$root/usr/lib/wine/wine64" "\$@"
END
}
