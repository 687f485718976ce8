package ops

// OnlyReads is true when no comment is given.
func (r ClassComment) OnlyReads() bool { return r.Comment == nil }
