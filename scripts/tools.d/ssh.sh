get_sshd() {
  get_ssh_clients
  if ! command -v apt-get >/dev/null; then
    adopt sshd && return
  fi
  unpack_debian 'Install the OpenSSH server.' openssh-server libwrap0 libnsl2 libnss-wrapper "${openssh_libraries[@]}"
  server_launcher sshd
}

get_dropbear() {
  if ! command -v apt-get >/dev/null; then
    adopt dropbear && adopt dropbearkey && return
  fi
  unpack_debian 'Install Dropbear.' dropbear-bin libtomcrypt1 libtommath1 libgmp10 libnss-wrapper
  server_launcher dropbear
  plain_launcher dropbearkey
}

# What OpenSSH links against and a minimal Debian lacks.
openssh_libraries=(libssl3 libgssapi-krb5-2 libkrb5-3 libk5crypto3 libkrb5support0 libkeyutils1)

get_ssh_clients() {
  adopt ssh && adopt ssh-keygen && adopt ssh-agent && adopt ssh-add && return
  unpack_debian 'Install the OpenSSH client.' openssh-client "${openssh_libraries[@]}"
  local program
  for program in ssh ssh-keygen ssh-agent ssh-add; do plain_launcher "$program"; done
}

plain_launcher() {
  launcher "$1" <<END
exec "$root/usr/bin/$1" "\$@"
END
}

# nss_wrapper lets a test give the server its own passwd file: a temporary home for the login,
# and the unprivileged account that sshd needs when it is started by root.
server_launcher() {
  launcher "$1" <<END
[ -z "\$NSS_WRAPPER_PASSWD" ] || export LD_PRELOAD=libnss_wrapper.so
exec "$root/usr/sbin/$1" "\$@"
END
}

# On macOS a tunnel asks lsof who has connected, and the tests try that here too.
get_lsof() {
  adopt lsof && return
  unpack_debian 'Install lsof.' lsof libtirpc3 libselinux1 libpcre2-8-0 "${openssh_libraries[@]}"
  plain_launcher lsof
}
