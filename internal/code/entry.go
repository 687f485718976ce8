package code

// The commands of entries that are treated unlike other changes.
const (
	CommandUndo    = "UNDO"
	CommandRevert  = "REVERT"
	CommandPromote = "PROMOTE"
	CommandReplay  = "REPLAY"
)

// Entry is a request about to be sent. It never holds the key.
type Entry struct {
	// Command names the kind of request, such as EDIT or EVAL.
	Command string `json:"command"`
	// Text is the expression, or what else the request is about.
	Text string `json:"text,omitempty"`
	// Image and Dialect are the server's, where they are known.
	Image   string `json:"image,omitempty"`
	Dialect string `json:"dialect,omitempty"`
	// Changes are what the request is meant to do to the code.
	Changes []Change `json:"changes,omitempty"`
	// Tests gate the changes.
	Tests []string `json:"tests,omitempty"`
	// Request is the ID of a change set, by which the image can be asked about it.
	Request string `json:"request,omitempty"`
	// DryRun marks a change set that is only checked. Its changes are left out.
	DryRun bool `json:"dryRun,omitempty"`
	// Approval says how a person approved the request.
	Approval string `json:"approval,omitempty"`
	// Refused marks a request that a rule or a check has stopped. It will not be sent, and its changes are left out.
	Refused bool `json:"-"`
	// HostRecords is true if the server is known to keep a history. Sender is what the recorder wants it told.
	HostRecords bool    `json:"-"`
	Sender      *Sender `json:"-"`
}

// Status is how a request ended.
type Status string

// The ways in which a request ends.
const (
	StatusDone Status = "done"
	// StatusFailed means that the image ran the request and answered with an error.
	StatusFailed Status = "failed"
	// StatusRefused means that a rule or a check stopped the request before it was sent.
	StatusRefused Status = "refused"
	// StatusNotSent means that the image could not be reached.
	StatusNotSent Status = "not sent"
	StatusUnknown Status = "unknown"
)

// Outcome is the end of an [Entry].
type Outcome struct {
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// Number is the entry's in the history on the image's host.
	Number int `json:"number,omitempty"`
	// After has, for each change of a request that is done, the code as the image now gives it.
	After []*State `json:"after,omitempty"`
	// Revised has, by their index, the changes that the image reports otherwise than the entry has them.
	Revised map[int]Change `json:"revised,omitempty"`
}
