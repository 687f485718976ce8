package ops

import (
	"slices"
	"strings"
	"testing"

	"clibridge/internal/wire"
)

func TestEveryJournalledCommandHasANameThatUsersKnow(t *testing.T) {
	clearAsTheyAre := strings.Fields("EVAL EVAL64 INSPECT TESTS DEBUG HOLDERS EDIT UNDO DELETE COMMENT APPLY CHANGESET SAVE NOTE ANNOTATE")
	for _, row := range wire.Commands() {
		if (row.Access == wire.Run || row.Access == wire.Change) && typedNames[row.Name] == "" && !slices.Contains(clearAsTheyAre, row.Name) {
			t.Errorf("changes would list %s under its name on the wire", row.Name)
		}
	}
}
