get_sshd() {
  adopt sshd && return
  unpack_debian 'Install the OpenSSH server.' openssh-server libwrap0 libnsl2
  launcher sshd <<END
exec "$root/usr/sbin/sshd" "\$@"
END
}
