package integration

import (
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// damagedBank is a user with an image in which some methods of the bridge have been replaced.
func damagedBank(t *testing.T, damage string) *user {
	t.Parallel()
	u := newUser(t)
	image := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{bank, damage}})
	u.write(configFile, directProfile("bank", image.Port))
	return u
}

func adapterMethod(source string) string {
	return "!CliBridgeGnuPlatform methodsFor: 'damage'!\n" + source + "! !\n"
}

func TestVerifyNamesABrokenAdapterMethodAndGoesOn(t *testing.T) {
	u := damagedBank(t, adapterMethod("define: aDefinition ^self defineWrongly")+
		adapterMethod("defineWrongly ^self error: 'Cannot define with ', CliBridge apiKey")+
		adapterMethod("nameSpaceNames ^Smalltalk allTheNameSpaces"))
	const cause = "Error: Cannot define with [clibridge:hidden-key], in CliBridgeGnuPlatform>>defineWrongly, from CliBridgeGnuPlatform>>define:"
	stdout, _ := u.exits(1, "verify", "--report", "report.txt")
	stdout.has("FAIL  create a class", cause, "ok    edit, run and undo a method", "ok    stop endless recursion").lacks(imageKey)
	u.read("report.txt").
		has("Connector: clibridge ", "Image: gnu 3.", "Server: protocol 1, build ", cause, "CliBridgeRequest>>").
		has("the image lacks the capability namespaces", "#allTheNameSpaces, in CliBridgeGnuPlatform>>nameSpaceNames").
		lacks(imageKey, "balance")
	u.wantPrivate("report.txt")
	u.run("classes", "VerifyScratch").is("")
}

const dialog = `Object subclass: #Dialog instanceVariableNames: '' classVariableNames: '' poolDictionaries: '' category: 'Test'!
!Dialog class methodsFor: 'asking'!
confirm: aString Semaphore new wait! !
`

func TestVerifyShowsADialogAsAFailure(t *testing.T) {
	u := damagedBank(t, dialog+adapterMethod("readersOf: aName in: aBehavior aName = 'total' ifTrue: [Dialog confirm: 'Sure?']. ^#(#allowed)"))
	stdout, _ := u.exits(1, "verify", "--timeout", "5s")
	stdout.has("FAIL  find references", "waits in a dialog, Dialog class>>confirm:, in CliBridgeGnuPlatform>>readersOf:in:", "CliBridgeReferences>>", "ok    evaluate")
}

func TestVerifyReportsOnAnImageThatEnds(t *testing.T) {
	u := damagedBank(t, adapterMethod("messagesOf: aMethod ObjectMemory quit"))
	_, stderr := u.exits(3, "verify", "--report", "report.txt")
	stderr.has(`after the check "show what a method sends"`)
	report := u.read("report.txt").has("Stopped early: ", "ok    list classes", "FAIL  show what a method sends").text
	if !strings.HasSuffix(strings.TrimSpace(report), "not reached") {
		t.Errorf("the last check is not marked as not reached:\n%s", report)
	}
}

func TestVerifyRefusesAReportThatItCannotWrite(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("bank", closedPort(t)))
	u.fails(2, "verify", "--report", "missing/report.txt").has("--report", "missing/report.txt")
}
