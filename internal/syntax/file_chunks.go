package syntax

import (
	"strings"

	"clibridge/internal/lazy"
	"clibridge/internal/text"
)

// chunkReader reads the format of Squeak and VisualWorks: texts that end with an exclamation mark, which is doubled
// inside them. A chunk may announce that the next ones are methods, a comment or a list of protocols.
type chunkReader struct {
	*fileReader
	at int
}

type chunk struct {
	text string
	line int
	// isWhole is false where the file ends before the exclamation mark.
	isWhole bool
}

func (r *fileReader) readChunks() error {
	reader := chunkReader{fileReader: r}
	for reader.skipBlanks(); reader.at < len(r.source); reader.skipBlanks() {
		if r.source[reader.at] == '!' {
			reader.at++
		}
		if err := reader.readSection(reader.next()); err != nil {
			return err
		}
	}
	return nil
}

func (r *chunkReader) skipBlanks() {
	r.at = len(r.source) - len(strings.TrimLeftFunc(r.source[r.at:], isBlank))
}

// next leaves out the chunks in which Squeak keeps the fonts and the language of the one before.
func (r *chunkReader) next() chunk {
	next := r.nextRaw()
	for r.skipBlanks(); strings.HasPrefix(r.source[r.at:], "]style[") || strings.HasPrefix(r.source[r.at:], "]lang["); r.skipBlanks() {
		r.nextRaw()
	}
	return next
}

func (r *chunkReader) nextRaw() chunk {
	r.skipBlanks()
	start, next := r.at, chunk{line: r.lineAt(r.at)}
	for !next.isWhole {
		mark := strings.IndexByte(r.source[r.at:], '!')
		if mark < 0 {
			r.at = len(r.source)
			break
		}
		if r.at += mark + 1; byteAt(r.source, r.at) == '!' {
			r.at++
		} else {
			next.isWhole = true
		}
	}
	next.text = r.source[start:r.at]
	if next.isWhole {
		next.text = next.text[:len(next.text)-1]
	}
	next.text = strings.ReplaceAll(next.text, "!!", "!")
	return next
}

// cuisHeading only announces the chunk that follows, or describes the package.
var cuisHeading = lazy.Compile(`\A(provides|requires|classDefinition|classRemoval|classRenamed|classMoveToSomePackage|methodRemoval|methodMoveToSomePackage):`)

var (
	withTrait = lazy.Compile(`\A(?:Trait\s+named:\s*#(\w+)|\w+\s+\w*[sS]ubclass:\s*#(\w+)\s+uses:)`)
	withSlots = lazy.Compile(`\A\w+\s+subclass:\s*#\w+\s+(?:layout|slots):`)
)

func (r *chunkReader) readSection(first chunk) error {
	if trait := withTrait().FindStringSubmatch(first.text); trait != nil {
		return traitError(first.line, trait[1]+trait[2])
	} else if withSlots().MatchString(first.text) {
		return &Error{Line: first.line, Message: "Pharo's definitions with slots cannot be loaded; save the package as Tonel"}
	}
	if heading := cuisHeading().FindStringSubmatch(first.text); heading != nil {
		if heading[1] == "requires" {
			r.note(first.line, "this Cuis package %s, which is not loaded with it", text.OneLine(first.text, 80))
		}
		return nil
	}
	p := newParser(first.text, r.image)
	c, isCall := p.call()
	if !isCall || !p.atEnd() {
		return r.addStatements(first.text, first.line)
	}
	if method, ok := c.startsMethods(); ok {
		return r.readMethods(method)
	}
	switch {
	case strings.HasPrefix(c.selector, "commentStamp:"):
		comment := r.next()
		r.add(Declaration{Kind: SetComment, Line: comment.line, Class: c.receiver, Text: comment.text})
		return comment.checkWhole("comment")
	case c.selector == "reorganize":
		lists := r.next()
		return r.addOrganization(lists.text, Declaration{Line: lists.line, Class: c.receiver, ClassSide: c.classSide})
	}
	return r.addStatements(first.text, first.line)
}

func (r *chunkReader) readMethods(method Declaration) error {
	for next := r.next(); next.text != ""; next = r.next() {
		method.Line, method.Text = next.line, next.text
		if err := next.checkWhole("method"); err != nil {
			return err
		}
		if err := r.addMethod(method); err != nil {
			return err
		}
	}
	return nil
}

func (c chunk) checkWhole(what string) error {
	if c.isWhole {
		return nil
	}
	return &Error{Line: c.line, Message: "the file ends inside this " + what + ", before its closing exclamation mark"}
}
