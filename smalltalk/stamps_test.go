package smalltalk_test

import "clibridge/internal/testrig"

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
