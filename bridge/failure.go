package bridge

// Frame is one activation on a stack.
type Frame struct {
	Method string `json:"method"`
	// Line counts from 1 in the method's source, and Text is that line. They are left out where the image cannot tell.
	Line int    `json:"line,omitempty"`
	Text string `json:"text,omitempty"`
	// Outdated is true when the method has been replaced since it was called. Line and Text are then the old one's.
	Outdated  bool       `json:"outdated,omitempty"`
	Receiver  string     `json:"receiver,omitempty"`
	Variables []Variable `json:"variables,omitempty"`
	// SameReceiver is true when the receiver is that of the frame before.
	SameReceiver bool `json:"sameReceiver,omitempty"`
	// Fields are the receiver's instance variables. Only the first frames have them, and a stack has an object's only once.
	Fields []Variable `json:"fields,omitempty"`
}

// Variable is an argument, a temporary or a field, with its print string.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Fields are given for a few arguments and temporaries whose print string has only their class.
	Fields []Variable `json:"fields,omitempty"`
}

// Failure is an exception with its stack, innermost frame first.
type Failure struct {
	Exception  string  `json:"exception"`
	Message    string  `json:"message"`
	Frames     []Frame `json:"frames"`
	Transcript string  `json:"transcript,omitempty"`
	// The rest is set for a recorded error. Count is set if it has come more than once; the others are then of the last time.
	Number      int    `json:"number,omitempty"`
	Time        string `json:"time,omitempty"`
	ProcessName string `json:"processName,omitempty"`
	Count       int    `json:"count,omitempty"`
}
