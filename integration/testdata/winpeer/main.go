// Command winpeer plays the Windows programs that wine does not have.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"time"
)

func main() {
	switch args := os.Args[1:]; args[0] {
	case "ask": // ADDRESS LINE: a client of a tunnel
		conn := dial(args[1])
		fmt.Fprintln(conn, args[2])
		_, _ = io.Copy(os.Stdout, conn)
	case "relay": // ADDRESS WATCHER: a ProxyCommand that never ends by itself. The watcher's connection closes when it dies.
		conn, watcher := dial(args[1]), dial(args[2])
		defer watcher.Close()
		go io.Copy(conn, os.Stdin)
		_, _ = io.Copy(os.Stdout, conn)
		time.Sleep(time.Hour)
	case "-G": // ssh.exe, which exits in silence without this variable
		if os.Getenv("ProgramData") == "" {
			os.Exit(255)
		}
		fmt.Println("hostname asked.test\nuser pat\nport 22")
	}
}

func dial(address string) net.Conn {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	return conn
}
