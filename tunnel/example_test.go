package tunnel_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"

	"clibridge/internal/sshhost"
	"clibridge/tunnel"
)

func Example() {
	host, service, stop := startHostAndService()
	defer stop()

	ctx := context.Background()
	route, err := tunnel.Resolve(ctx, tunnel.Spec{
		Host:         host.User + "@" + host.Addr, // or just an alias from ~/.ssh/config
		IdentityFile: host.IdentityFile,
		KnownHosts:   host.KnownHostsFile,
		ConfigFile:   "none",
	})
	exitOn(err)

	pool := tunnel.NewPool(tunnel.Options{})
	defer pool.Close()
	conn, err := pool.Dial(ctx, route, service)
	exitOn(err)
	defer conn.Close()

	_, err = io.Copy(os.Stdout, conn)
	exitOn(err)
	// Output: hello from behind SSH
}

func ExampleResolve() {
	route, err := tunnel.Resolve(context.Background(),
		tunnel.Spec{Host: "deploy@10.0.1.5", Jump: []string{"ops@bastion.example:2222"}, ConfigFile: "none"})
	exitOn(err)
	fmt.Println(route)
	// Output: ops@bastion.example:2222 -> deploy@10.0.1.5:22
}

func startHostAndService() (host *sshhost.Host, service string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	exitOn(err)
	go func() {
		conn, err := listener.Accept()
		exitOn(err)
		fmt.Fprintln(conn, "hello from behind SSH")
		conn.Close()
	}()
	dir, err := os.MkdirTemp("", "example")
	exitOn(err)
	host, err = sshhost.Start(dir, listener.Addr().String())
	exitOn(err)
	return host, listener.Addr().String(), func() { host.Close(); listener.Close(); os.RemoveAll(dir) }
}

func exitOn(err error) {
	if err != nil {
		panic(err)
	}
}
