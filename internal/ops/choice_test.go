package ops

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 15, 0, 0, time.FixedZone("", 3600))
	for typed, want := range map[string]string{
		"90m":              "2026-03-01 07:45:00",
		"1w":               "2026-02-22 09:15:00",
		"Today":            "2026-03-01 00:00:00",
		"yesterday":        "2026-02-28 00:00:00",
		"9:15":             "2026-03-01 09:15:00",
		"23:00":            "2026-02-28 23:00:00",
		"08:00Z":           "2026-03-01 09:00:00",
		"2026-03-02T14:30": "2026-03-02 14:30:00",
	} {
		if since, err := parseSince(typed, now); err != nil || since.In(now.Location()).Format(time.DateTime) != want {
			t.Errorf("%s gives %v, %v; want %s", typed, since, err, want)
		}
	}
}
