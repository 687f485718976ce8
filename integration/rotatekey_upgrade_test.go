package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"clibridge/internal/testrig"
)

func TestRotationInAnUpgradedImageAsksForASave(t *testing.T) {
	t.Parallel()
	u, image := newUser(t), &restartable{home: testrig.NewImageHome(t, testrig.GNU)}
	image.process, _ = startFromFile(image.home, image.home.LoadReleasedBridge(testrig.LastRelease))
	image.port = image.process.AwaitPort()
	u.write(configFile, fmt.Sprintf("[images.bank]\nport = %d\ntimeout = '80s'\napi_key_file = %q\n", image.port, filepath.Join(image.home.Dir, ".clibridge", "api-key")))
	load := image.home.LoadBridge() + ". 1"
	const save = "`clibridge save-image --image bank`"

	u.run("doctor")
	u.run("eval", load)
	u.run("doctor").lacks(save)
	u.run("rotate-key", "--yes").has("To do: Run " + save)
	u.run("doctor").has(save)

	image.restart()
	pingWith(t, image.port, imageKey).has("pong")
	check(t, os.Remove(u.fails(3, "ping").group(`deleting (\S+)`)))
	diagnosis, _ := u.exits(1, "doctor")
	diagnosis.has("a restart has undone a key rotation", "`clibridge upgrade bank --save`")

	u.run("eval", load)
	pingWith(t, image.port, imageKey).has("AUTH_FAILED")
	u.run("save-image")
	u.run("doctor").lacks(save)
	image.restart()
	u.run("rotate-key", "--yes").lacks("To do")
}
