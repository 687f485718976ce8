package code

import (
	"errors"
	"time"
)

// HiddenKey stands for a key in everything that comes out of an image.
const HiddenKey = "[clibridge:hidden-key]"

// ErrNoHistory is the answer of a server that keeps no history on its host.
var ErrNoHistory = errors.New("the image's server keeps no history")

// Identity is who sent a request.
type Identity struct {
	// Person is the name of a personal key, and the only part that the image can vouch for.
	Person  string `json:"person,omitempty"`
	User    string `json:"user,omitempty"`
	Machine string `json:"machine,omitempty"`
	// Home stands for a connector's state folder, and so tells two people with the same user and machine apart.
	Home string `json:"home,omitempty"`
}

// Is reports whether both are the same person. The image's rule for UNDO is the same.
func (i Identity) Is(other Identity) bool {
	if i.Person != "" && other.Person != "" {
		return i.Person == other.Person
	}
	return i.Home != "" && i.Home == other.Home
}

// String gives the name to show.
func (i Identity) String() string {
	switch {
	case i.Person != "":
		return i.Person
	case i.User != "":
		return i.User + "@" + i.Machine + " (unproven)"
	}
	return "an unnamed client"
}

// Author is who last changed a method through the bridge.
type Author struct {
	Identity
	// Time is in seconds since 1970.
	Time int64 `json:"time"`
	// Outdated is true if the method has been changed in another way since, such as in the image's own browser.
	Outdated bool `json:"outdated,omitempty"`
	// Replayed is true if this person has only put the method back. Original is then who wrote it, if the history tells.
	Replayed bool    `json:"replayed,omitempty"`
	Original *Author `json:"original,omitempty"`
}

// Sender is what a connector adds to a request, for the history on the image's host. Numbers are the host's.
type Sender struct {
	Identity
	Client string `json:"client,omitempty"`
	// Number is the lowest that the entry may get. Below it, the connector's own journal has used the numbers.
	Number   int      `json:"number,omitempty"`
	Request  string   `json:"request,omitempty"`
	Command  string   `json:"command,omitempty"`
	Text     string   `json:"text,omitempty"`
	Tests    []string `json:"tests,omitempty"`
	Approval string   `json:"approval,omitempty"`
	Reverts  int      `json:"reverts,omitempty"`
	Replays  []int    `json:"replays,omitempty"`
	// Settles says that nothing which the image has lost is wanted after this entry.
	Settles bool `json:"settles,omitempty"`
	// Scratch marks work on throwaway classes.
	Scratch bool `json:"scratch,omitempty"`
}

// HistoryPage is a piece of one of the host's two series of lines, with the state of the history.
type HistoryPage struct {
	Text string `json:"text"`
	// Before is where the piece begins, and 0 for the first.
	Before int64 `json:"before"`
	// Run tells this start of the image from every other, and Now is the host's clock.
	Run    string `json:"run"`
	Now    int64  `json:"now"`
	Folder string `json:"folder"`
	// Problem says why the latest entries are only in the image's memory.
	Problem string `json:"problem"`
	// Person is the name of the key that asked.
	Person  string `json:"person"`
	Running []int  `json:"running"`
	// Lost has what the image lacks since a restart: the first and the last number of the sets, and the first of the
	// other requests.
	Lost [][3]int `json:"lost"`
}

// Promotion says where entries went.
type Promotion struct {
	Entries []int         `json:"entries"`
	To      []Destination `json:"to"`
}

// Destination is the entry that a promotion made in another image.
type Destination struct {
	// Profile is the promoter's name for that image, and Image its own identity.
	Profile string    `json:"profile"`
	Image   string    `json:"image,omitempty"`
	ID      int       `json:"id"`
	Request string    `json:"request,omitempty"`
	Time    time.Time `json:"time"`
	// Size is the number of entries that went there as one set.
	Size   int  `json:"size"`
	Undone bool `json:"undone,omitempty"`
}

// Is reports whether both are about the same promotion.
func (d Destination) Is(other Destination) bool {
	return d.Profile == other.Profile && d.ID == other.ID && d.Request == other.Request
}
