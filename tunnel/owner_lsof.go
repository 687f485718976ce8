//go:build unix

package tunnel

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"clibridge/internal/subprocess"
)

// askLsof is an ownerCheck, given the program. It looks for the client's socket among those of this user, as only root
// can see whose any other is.
func askLsof(program string, client, server netip.AddrPort) error {
	if _, err := exec.LookPath(program); err != nil {
		return err
	}
	// Its exit status does not tell finding nothing from a failure. -Fn prints the name of each socket, after an n.
	listed, _ := subprocess.Output(context.Background(), program,
		"-nPw", "-Fn", "-a", "-u", strconv.Itoa(os.Geteuid()), "-iTCP:"+strconv.Itoa(int(client.Port())))
	if !slices.Contains(strings.Split(listed, "\n"), "n"+client.String()+"->"+server.String()) {
		return errors.New("lsof shows no process of yours that holds it open")
	}
	return nil
}
