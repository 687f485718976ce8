package smalltalk_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"strings"

	"clibridge/internal/testrig"
)

var stampSample = flag.Int("stamps.classes", 12, "from how many of Squeak's classes a method is edited and put back")

// signed is filed in by Squeak itself, which takes the author's stamp from it.
const signed = `Object subclass: #Signed instanceVariableNames: 'a' classVariableNames: '' poolDictionaries: '' category: 'Scratch'!
Signed comment: 'Mine.'. Signed organization commentStamp: 'ann 1/2/2003 04:05'!
!Signed methodsFor: 'scratch' stamp: 'ann 1/2/2003 04:05'!
answer ^a! !
`

func checkCodeThatComesBackKeepsItsStamp(s server) {
	if s.runtime != testrig.Squeak {
		return
	}
	comment := func(text string) string {
		return call("", `{"kind":"comment","class":"Signed","before":%s,"after":{"text":%s}}`, raw(anyState), text)
	}
	const stamps, author = "((Signed >> #answer) timeStamp first: 3), (Signed organization commentStamp first: 3)", "'annann'"
	back := changeSet("", setMethod("Signed", "answer ^a"), comment("Mine."))
	s.ok(changeSet("", setMethod("Signed", "answer ^2"), comment("Ours.")))
	s.evaluatesTo(stamps, "'CliCli'")
	s.ok(back)
	s.evaluatesTo(stamps, author)
	s.ok("DELETE Signed answer instance")
	s.ok(back)
	s.evaluatesTo(stamps, author)
	s.ok(changeSet("", setMethod("Signed", "answer ^3")))
	s.ok("UNDO Signed answer instance")
	s.ok(changeSet("", redefine("Signed", `"instanceVariables":["b","a"]`)))
	s.evaluatesTo("(Signed >> #answer) timeStamp", "'ann 1/2/2003 04:05'")
}

// The image's own sources have line ends of every kind, which the wire does not carry.
func checkMethodsOfTheImageKeepTheirStamps(s server) {
	if s.runtime != testrig.Squeak {
		return
	}
	sample := strings.Fields("Date>>#yyyymmdd Date>>#asSeconds Date>>#mmddyyyy Date>>#leap")
	sample = append(sample, strings.Fields(strings.Trim(s.eval(fmt.Sprintf(`| classes names class selector |
		classes := Smalltalk classNames asArray reject: [:each | (each beginsWith: 'CliBridge') or: [(Smalltalk at: each) selectors isEmpty]].
		names := WriteStream on: String new.
		1 to: classes size by: classes size // %d do: [:index |
			class := Smalltalk at: (classes at: index).
			selector := class selectors asSortedCollection first.
			(class >> selector) sourcePointer = 0 ifFalse: [names nextPutAll: class name, '>>#', selector; space]].
		names contents`, *stampSample)), "'"))...)
	for _, method := range sample {
		class, selector, _ := strings.Cut(method, ">>#")
		stamp := "(" + method + ") timeStamp"
		author := s.eval(stamp)
		source := data[struct{ Source string }](s, s.ok(call("SOURCE", `{"class":%s,"selector":%s}`, class, selector))).Source
		edit := data[struct {
			Changes []struct{ Before json.RawMessage }
		}](s, s.ok(changeSet("", setMethod(class, source+` "edited"`))))
		s.ok(changeSet("", call("", `{"kind":"method","class":%s,"before":%s,"after":%s}`, class, raw(anyState), raw(edit.Changes[0].Before))))
		s.evaluatesTo(stamp, author)
	}
}
