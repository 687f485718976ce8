package integration

import (
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

// BenchmarkGrowth does each job at a large size and at ten times that, in a fresh server. A ratio of 10 is linear.
func BenchmarkGrowth(b *testing.B) {
	u, image := localBank(b, testrig.GNU)
	profile := directProfile("bank", image.Port)
	edit := func(size int) string {
		return `{"class_name":"BankAccount","selector":"long","source":` + quoted("long\n"+strings.Repeat("\t\"A line of a long method, padded to fifty bytes.\"\n", size/50)+"\t^1") + `}`
	}
	install := func(size int) { u.startAgent().call("edit_method", edit(size)) }
	u.typing("label ^1").run("edit", "BankAccount", "label")
	records := u.read(bankJournal).text

	for _, job := range []struct {
		name      string
		size      int
		prepare   func(size int)
		tool      string
		arguments func(size int) string
	}{
		{"method source, 100 KB to 1 MB", 100_000, install, "edit_method", edit},
		{"reply, 100 KB to 1 MB", 100_000, install,
			"source", func(int) string { return `{"class_name":"BankAccount","selector":"long"}` }},
		{"journal, 2,000 to 20,000 changes", 2000, func(size int) {
			u.write(bankJournal, numbered(size, func(number int) string {
				return strings.ReplaceAll(records, `"last":1,"id":1`, fmt.Sprintf(`"last":%d,"id":%[1]d`, number+1))
			}))
		}, "changes", func(int) string { return `{}` }},
		{"profiles, 100 to 1,000", 100, func(size int) {
			u.write(configFile, profile+numbered(size, func(number int) string { return remoteProfile(fmt.Sprint("image", number), 9999) }))
		}, "list_images", func(int) string { return `{}` }},
	} {
		peaks := map[int][]int{}
		at := func(size int) func() time.Duration {
			return func() time.Duration {
				job.prepare(size)
				var a *agent
				took := timed(func() {
					a = u.startAgent()
					a.call(job.tool, job.arguments(size))
				})
				peaks[size] = append(peaks[size], memory(a.pid(), "VmHWM"))
				a.stop(syscall.SIGKILL)
				return took
			}
		}
		times := inTurn(3, at(job.size), at(10*job.size))
		small, large := median(peaks[job.size]), median(peaks[10*job.size])
		row("Time: "+job.name, ratio(times[1], times[0]), "times", "at most 10", ms(times[0])+" to "+ms(times[1]))
		row("Memory: "+job.name, ratio(large, small), "times", "at most 10", mib(small)+" to "+mib(large))
	}
}

func BenchmarkReplyPastTheLimit(b *testing.B) {
	peak := func(mebibytes int) int {
		u := newUser(b)
		u.write(configFile, directProfile("flood", serve(b, func(socket net.Conn) {
			_, _ = io.WriteString(socket, `{"status":"ok","data":{"protocol":1}}`+"\n")
			for block, sent := make([]byte, 1<<20), 0; sent < mebibytes; sent++ {
				_, _ = socket.Write(block)
			}
			<-b.Context().Done()
		}).Port))
		a := u.startAgent()
		a.refused("classes", `{}`).has("over the limit")
		return memory(a.pid(), "VmHWM")
	}
	small, large := peak(32), peak(320)
	row("Memory: refused reply, 32 MiB to 320 MiB", ratio(large, small), "times", "flat", mib(small)+" to "+mib(large))
}
