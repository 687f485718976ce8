package verify

import (
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/lazy"
)

// Fault is what went wrong inside the image, and in which method of the bridge.
type Fault struct {
	bridge.Fault
	// Method is the innermost method of the bridge on the stack.
	Method string `json:"method"`
	// Adapter is the adapter's method that the core had called, if the fault is inside one.
	Adapter string `json:"adapter,omitempty"`
	// Dialog is the frame that opened a dialog, if the process waits in one.
	Dialog string `json:"dialog,omitempty"`
}

var (
	bridgeFrame = lazy.Compile(`CliBridge\w*`)
	// The classes of an adapter are named after the dialect, and a default that it inherits counts as its own.
	adapterFrame = lazy.Compile(`CliBridge(VisualWorks|Gnu|Squeak|Platform|Socket)`)
	// These adapter methods only run a block of the core's.
	wrapperFrame = lazy.Compile(`>>(guard:onFailure:|atomically:|urgently:|atPriority:do:|newProcess:at:named:)`)
	dialogFrame  = lazy.Compile(`(Dialog|FillInTheBlank|PopUpMenu|UIManager|Notifier)\w*( class)?[ ()\w]*>>`)
	blockPrefix  = lazy.Compile(`^(optimized )?\[\] in `)
)

func locate(fault bridge.Fault) Fault {
	located := Fault{Fault: fault}
	for _, frame := range fault.Frames {
		name := blockPrefix().ReplaceAllString(frame, "")
		switch {
		case !bridgeFrame().MatchString(frame):
			if located.Method == "" && dialogFrame().MatchString(frame) && (fault.Kind == bridge.FaultWaiting || fault.Exception == "Timeout") {
				located.Dialog = name
			}
		case wrapperFrame().MatchString(frame):
		case !adapterFrame().MatchString(frame):
			if located.Method == "" {
				located.Method = name
			}
			return located
		case located.Method == "":
			located.Method, located.Adapter = name, name
		default:
			located.Adapter = name
		}
	}
	return located
}

// Summary says on one line what happened, and where.
func (f Fault) Summary() string {
	line := strings.TrimSuffix(f.Exception+": "+f.Message, ": ")
	if f.Dialog != "" {
		line = "waits in a dialog, " + f.Dialog
	}
	if f.Method != "" {
		line += ", in " + f.Method
	}
	if f.Adapter != "" && f.Adapter != f.Method {
		line += ", from " + f.Adapter
	}
	return line
}

// distinct adds the faults of a kind that are not among the known ones.
func distinct(known []Fault, faults []bridge.Fault, kind bridge.FaultKind) []Fault {
	for _, each := range faults {
		fault := locate(each)
		same := func(other Fault) bool {
			return other.Method == fault.Method && other.Exception == fault.Exception && other.Dialog == fault.Dialog
		}
		// A process at rest waits in the core or for its socket. One that is stuck waits in the rest of the adapter.
		atRest := kind == bridge.FaultWaiting && fault.Dialog == "" && !strings.Contains(fault.Adapter, "Platform")
		if each.Kind == kind && !atRest && !slices.ContainsFunc(known, same) {
			known = append(known, fault)
		}
	}
	return known
}

// causes gives the faults that may explain a failed check, the likeliest first.
func causes(faults []bridge.Fault) []Fault {
	return distinct(distinct(distinct(nil, faults, bridge.FaultFailed), faults, bridge.FaultWaiting), faults, bridge.FaultHandled)
}
