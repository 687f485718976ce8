//go:build unix

package sshconfig

var systemDir = "/etc/ssh"
