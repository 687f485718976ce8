package integration

import (
	"testing"

	"clibridge/internal/testrig"
)

// oddObjects has objects that note each message, and its senders, in Heard. Mute answers a constant, and Relay forwards to an Account.
func oddObjects(runtime testrig.Runtime) string {
	fileIn := "Smalltalk at: #Heard put: OrderedCollection new; at: #Listening put: false!\n" +
		classicClass("Object", "Account", "balance") + classicClass("Account", "Savings", "") + classicClass("Object", "Ear", "") +
		classicClass("Object", "Liar", "held") + classicClass("Object", "Mute", "held") + classicClass("Object", "Relay", "held") +
		"Array variableSubclass: #Shelf instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Fleet'!\n" +
		methodChunk("Ear class", "hear: aSymbol Listening ifTrue: [Heard add: aSymbol asString, (Ear callers: thisContext)]") +
		methodChunk("Ear class", "spin [Spinning] whileTrue: [10 factorial]") +
		methodChunk("Ear class", "callers: top | text frame | text := ''. frame := top. 6 timesRepeat: [frame := CliBridgePlatform current senderOf: frame. "+
			"text := text, ' < ', (CliBridgePlatform current labelOf: frame)]. ^text") +
		methodChunk("Mute", "doesNotUnderstand: aMessage Ear hear: aMessage selector. ^3") +
		methodChunk("Relay", "doesNotUnderstand: aMessage Ear hear: aMessage selector. ^held perform: aMessage selector withArguments: aMessage arguments")
	for _, class := range []string{"Account", "Liar", "Mute", "Relay"} {
		variable := "held"
		if class == "Account" {
			variable = "balance"
		}
		fileIn += methodChunk(class, "hold: anObject "+variable+" := anObject") +
			methodChunk(class, "await: aSemaphore | own | own := Account new. aSemaphore wait. ^own") +
			methodChunk(class, "spin Ear spin") +
			methodChunk(class, "fail: anObject with: others ^Error new signal: 'odd'")
	}
	for _, class := range []string{"Liar", "Shelf"} {
		for _, signature := range []string{"class", "size", "basicSize", "basicAt: a", "instVarAt: a", "== a", "hash", "identityHash", "isNil", "nextInstance"} {
			fileIn += methodChunk(class, signature+" Ear hear: '"+signature+"'. ^3")
		}
	}
	for _, selector := range []string{"someInstance", "allInstances", "instanceCount"} {
		fileIn += methodChunk("Liar class", selector+" Ear hear: #"+selector+". ^3")
	}
	for _, selector := range []string{"hash", "identityHash"} {
		fileIn += methodChunk("Savings class", selector+" Ear hear: #"+selector+". ^super "+selector)
	}
	anonymous := "Behavior new superclass: Account methodDictionary: MethodDictionary new format: Account format; yourself"
	if runtime == testrig.GNU {
		anonymous = "Behavior new superclass: Account; yourself"
	}
	return "Smalltalk at: #Spinning put: true; at: #Gate put: Semaphore new!\n" + fileIn + "Smalltalk at: #OddClass put: (Array with: (" + anonymous + "))!\n" +
		"Smalltalk at: #OddMute put: (Mute new hold: Account new); at: #OddRelay put: (Relay new hold: Account new); " +
		"at: #OddLiar put: (Liar new hold: Account new); at: #OddShelf put: ((Shelf new: 2) at: 2 put: Account new; yourself); " +
		"at: #OddLight put: (OddClass first new hold: Savings new)!\n" +
		"Smalltalk at: #Strangers put: (#(#OddMute #OddRelay #OddLiar #OddLight) collect: [:each | Smalltalk at: each])!\n" +
		"Object removeSubclass: Mute; removeSubclass: Relay. Mute superclass: nil. Relay superclass: nil!\n"
}

func TestLookingSendsNoMessages(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, image := newUser(t), testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, FileIns: []string{oddObjects(runtime)}})
		u.write(configFile, directProfile("odd", image.Port))
		shared := u.startAgent()
		// What a topic starts is not listened to: Squeak's compiler asks the value of each global for its hash.
		topic := func(name, start string, look func(*agent)) {
			t.Run(name, func(t *testing.T) {
				a := shared.in(t)
				a.eval("Heard := OrderedCollection new. Listening := false")
				a.eval(start + "Listening := true")
				look(a)
				a.eval("Heard isEmpty ifTrue: [0] ifFalse: [Heard first]").is("0 (SmallInteger)")
			})
		}
		topic("instances", "", func(a *agent) {
			for _, class := range []string{"Mute", "Relay", "Liar"} {
				a.call("instances", `{"class_name":"`+class+`"}`).is(class + " has 1 instance")
			}
		})
		topic("holders", "", func(a *agent) {
			a.call("instances", `{"class_name":"Account","holders":true}`).has("Account has 5 instances", "Its subclass Savings has 1", "1 held by OddLight\n",
				"1 held by OddMute -> Mute.held", "1 held by OddRelay -> Relay.held", "1 held by OddLiar -> Liar.held", "1 held by OddShelf").lacks("other ways")
			a.call("instances", `{"class_name":"Relay","holders":true}`).has("1 held by OddRelay")
		})
		topic("globals", "", func(a *agent) {
			a.call("globals", `{"pattern":"Odd*"}`).has("OddMute (Mute)", "OddRelay (Relay)", "OddLiar (Liar)", "OddShelf (Shelf)", "OddLight (Account)")
		})
		topic("processes", "1 to: 4 do: [:each | [(Strangers at: each) await: Gate] fork. [Gate size < each] whileTrue: [Processor yield]]. ", func(a *agent) {
			a.call("processes", `{"pattern":"await:"}`).has("Mute>>await: line 1", "Relay>>await:", "Liar>>await:", "Account>>await:")
			a.call("instances", `{"class_name":"Account","holders":true}`).has("Account has 9 instances", "in Relay>>await:").lacks("other ways")
			a.eval("4 timesRepeat: [Gate signal]")
		})
		topic("profile", "[(Strangers at: 2) spin] forkAt: Processor userBackgroundPriority - 1. ", func(a *agent) {
			a.call("profile", `{"seconds":0.3}`).has("Relay>>spin")
			a.eval("Spinning := false")
		})
		// GNU Smalltalk's own search for a handler sends messages to the receivers on the stack.
		const failing = "Strangers do: [:each | [each fail: (Strangers at: 2) with: (OrderedCollection with: 1 -> Strangers first)] " +
			"on: Error do: [:error | Listening := true. CliBridge record: error. Listening := false. error return: nil]]. "
		topic("recorded errors", failing, func(a *agent) {
			a.call("recent_errors", `{}`).has("Mute>>fail:with:", "Relay>>fail:with:", "Liar>>fail:with:", "Account>>fail:with:",
				"anObject = <Relay>", "self = <Mute>", "<OrderedCollection>", "held = an Account", "balance = a Savings")
		})
	}, testrig.GNU, testrig.Squeak)
}
