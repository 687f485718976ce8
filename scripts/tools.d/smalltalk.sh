get_gst() {
  adopt gst && return
  unpack_debian 'Install GNU Smalltalk (macOS: brew install gnu-smalltalk), so that gst is on the PATH.' \
    gnu-smalltalk gnu-smalltalk-common libgst7 libffi7 libsigsegv2 libltdl7 libreadline8 unzip
  launcher gst <<END
export SMALLTALK_MODULES="$root/usr/lib/gnu-smalltalk" PATH="\$PATH:$root/usr/bin"
[ "\$1" = -I ] || set -- -I "$tools/gst.im" "\$@"
exec "$root/usr/bin/gst" -q -g --kernel-directory "$root/usr/share/gnu-smalltalk/kernel" "\$@"
END
  "$tools/bin/gst" -i /dev/null
}

# The image and its sources are left in .tools/etoys, for tests to copy.
get_squeak() {
  unpack_debian 'Run the tests in a Debian container.' \
    etoys squeak-vm libfreetype6 libpng16-16 libbrotli1 libjpeg62-turbo libpcre3
  local vm
  vm=$(echo "$root"/usr/lib/squeak/*/squeakvm)
  ln -sfn "$root/usr/share/etoys" "$tools/etoys"
  launcher squeak <<END
export SQUEAK_USERDIR="\$PWD"
exec "$vm" -plugins "$(dirname "$vm")" -vm-display-null -vm-sound-null "\$@"
END
}
