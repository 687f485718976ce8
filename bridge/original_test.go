package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"clibridge/internal/code"
	scripted "clibridge/internal/testrig/original"
)

func startOriginal(t *testing.T, adjust ...func(*Config)) (*scripted.Server, *Client) {
	many := map[string]string{}
	for i := range 150 {
		many[fmt.Sprintf("step%03d", i)] = fmt.Sprintf("step%03d ^self popular", i)
	}
	server := scripted.Start(t, testKey,
		scripted.NewClass("BankLedger",
			map[string]string{"total": "total\r\t^1", "name": "name ^'instance'", "lost": "", "bell": "bell ^'\a\x1b caf\xe9'"},
			map[string]string{"name": "name\r\t^'class'\r", "open": "open ^self new"}),
		scripted.NewClass("Crowd", many, nil))
	return server, clientOf(t, server.Addr, adjust...)
}

func applyStep(ctx context.Context, client *Client, step Step) (Applied, error) {
	return client.ApplySet(ctx, ChangeSet{Steps: []Step{step}, AllowPiecemeal: true}, Job{})
}

func ledger(side code.Side, selector string) code.MethodRef {
	return code.MethodRef{Class: "BankLedger", Side: side, Selector: selector}
}

func TestOriginalNeverGetsANearMatch(t *testing.T) {
	server, client := startOriginal(t)
	ctx, near := t.Context(), code.MethodRef{Class: "Ledger", Selector: "total"}
	for name, attempt := range map[string]func() error{
		"class":       func() error { _, err := client.Class(ctx, "Ledger"); return err },
		"full source": func() error { _, err := client.ClassWithMethods(ctx, "Ledger"); return err },
		"methods":     func() error { _, err := client.Methods(ctx, "Ledger", ""); return err },
		"source":      func() error { _, err := client.Source(ctx, near); return err },
		"messages":    func() error { _, err := client.Messages(ctx, near); return err },
		"hierarchy":   func() error { _, err := client.Hierarchy(ctx, "Ledger"); return err },
		"edit": func() error {
			_, err := applyStep(ctx, client, EditStep(Edit{MethodRef: near, Source: "total ^2"}))
			return err
		},
		"undo":          func() error { _, err := client.Undo(ctx, near, nil); return err },
		"delete method": func() error { _, err := applyStep(ctx, client, DeleteMethodStep(near)); return err },
		"delete class":  func() error { _, err := applyStep(ctx, client, DeleteClassStep("Ledger")); return err },
		"comment":       func() error { _, err := applyStep(ctx, client, CommentStep("Ledger", "x")); return err },
		"superclass": func() error {
			_, err := applyStep(ctx, client, CreateClassStep(code.Class{Name: "Fresh", Superclass: "Ledger"}))
			return err
		},
	} {
		err := attempt()
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != CodeNotFound || !strings.Contains(refusal.Message+refusal.Hint(), "did you mean BankLedger?") {
			t.Errorf("%s: got %v, want not found with a hint", name, err)
		}
	}
	_, err := applyStep(ctx, client, CreateClassStep(code.Class{Name: "Ledger"}))
	wantCode(t, err, CodeUnsupported, "BankLedger")
	for _, command := range []string{"EDIT", "UNDO", "DELETE", "COMMENT", "CREATECLASS"} {
		if sent := server.Requests(command); len(sent) > 0 {
			t.Errorf("sent %q", sent)
		}
	}
}

func TestBadArgumentsAreNotSent(t *testing.T) {
	server, client := startOriginal(t)
	for _, ref := range []code.MethodRef{
		ledger("", ""), ledger("", " "), ledger("", "total class"), ledger("", "total\n"), ledger("both", "total"), ledger("", "at:put"),
		{Class: "BankLedger\n", Selector: "total"}, {Class: "BankLedger\rx", Selector: "total"}, {Class: "Bank Ledger", Selector: "total"},
		{Class: "BankLedger class", Selector: "open"}, {Selector: "total"}, {Class: strings.Repeat("A", 2000), Selector: "total"},
	} {
		_, err := applyStep(t.Context(), client, DeleteMethodStep(ref))
		wantCode(t, err, CodeBadRequest)
	}
	if sent := slices.Concat(server.Requests("DELETE"), server.Requests("COMMENT")); len(sent) > 0 {
		t.Fatalf("sent %q", sent)
	}
}

func TestOriginalNeverGetsSourceForAnotherSelector(t *testing.T) {
	server, client := startOriginal(t)
	_, err := applyStep(t.Context(), client, EditStep(Edit{MethodRef: ledger("", "total"), Source: "name ^'clobbered'"}))
	wantCode(t, err, CodeCompileError, "defines name, not total")
	if source, _ := server.Source("BankLedger", "instance", "name"); source != "name ^'instance'" {
		t.Fatalf("name is now %q", source)
	}
}

func TestOriginalTextIsLatin1WithCR(t *testing.T) {
	server, client := startOriginal(t)
	ctx := t.Context()
	if got := must(client.Source(ctx, ledger("", "bell"))).Source; got != "bell ^'\a\x1b café'" {
		t.Errorf("read %q", got)
	}
	must(applyStep(ctx, client, EditStep(Edit{MethodRef: ledger("", "total"), Source: "total\r\n\t\"é\"\n\t^2"})))
	if got, _ := server.Source("BankLedger", "instance", "total"); got != "total\r\t\"\xe9\"\r\t^2" {
		t.Errorf("stored %q", got)
	}
	if got := must(client.Eval(ctx, "'é' size", Job{})).Result; got != "1" {
		t.Errorf("'é' size is %s", got)
	}
	_, err := client.Eval(ctx, "'é€'", Job{})
	wantCode(t, err, CodeUnsupported, "'€'", "U+20AC")
	if got := must(client.Globals(ctx, "", Page{})).Items[0].Value; string(got) != `"(1/3)"` {
		t.Errorf("the fraction is %s", got)
	}
	if got := must(client.Globals(ctx, "", Page{Offset: 1})).Items; len(got) > 0 {
		t.Errorf("past the end: %v", got)
	}
}

func TestOriginalSidesStayApart(t *testing.T) {
	_, client := startOriginal(t)
	for ref, want := range map[code.MethodRef]code.Method{
		ledger("", "name"):             {MethodRef: ledger(code.InstanceSide, "name"), Source: "name ^'instance'"},
		ledger(code.ClassSide, "name"): {MethodRef: ledger(code.ClassSide, "name"), Source: "name\n\t^'class'\n"},
		ledger("", "open"):             {MethodRef: ledger(code.ClassSide, "open"), Source: "open ^self new"},
		ledger("", "lost"):             {MethodRef: ledger(code.InstanceSide, "lost")},
	} {
		want.FullName = "BankLedger"
		if got := must(client.Source(t.Context(), ref)); got != want {
			t.Errorf("%v: got %+v", ref, got)
		}
	}
	for _, ref := range []code.MethodRef{ledger(code.InstanceSide, "open"), ledger(code.ClassSide, "total")} {
		_, err := client.Source(t.Context(), ref)
		wantCode(t, err, CodeNotFound)
	}
	_, err := client.Messages(t.Context(), ledger(code.ClassSide, "name"))
	wantCode(t, err, CodeUnsupported, "instance side")
}

func TestOriginalClassIsReadWhole(t *testing.T) {
	_, client := startOriginal(t)
	var got []string
	for _, method := range must(client.ClassWithMethods(t.Context(), "BankLedger")).Methods {
		got = append(got, method.String()+"="+method.Source)
	}
	want := []string{
		"BankLedger>>bell=bell ^'\a\x1b café'", "BankLedger>>lost=", "BankLedger>>name=name ^'instance'", "BankLedger>>total=total\n\t^1",
		"BankLedger class>>name=name\n\t^'class'\n", "BankLedger class>>open=open ^self new",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestOriginalListsSayWhenTheyMayBeCut(t *testing.T) {
	_, client := startOriginal(t)
	if senders := must(client.Find("", Page{Limit: 10, Offset: 95}).Senders(t.Context(), "popular", 0)); !senders.MayBeCut || senders.Total != 100 || len(senders.Items) != 5 {
		t.Errorf("got %+v", senders)
	}
	if found := must(client.Find("", Page{}).Search(t.Context(), "step00")); found.MayBeCut || found.Total != 10 {
		t.Errorf("got %+v", found)
	}
}

func TestOriginalSilenceNamesTheCommand(t *testing.T) {
	_, client := startOriginal(t)
	_, err := client.Namespaces(t.Context())
	wantCode(t, err, CodeUnreachable, "no reply to NAMESPACES")
}

func TestOriginalEndlessEvalTimesOut(t *testing.T) {
	server, client := startOriginal(t)
	_, err := client.Eval(t.Context(), scripted.Endless, Job{Timeout: 200 * time.Millisecond})
	wantCode(t, err, CodeOutcomeUnknown, "may still run")
	if sent := server.Requests("EVAL"); len(sent) != 1 {
		t.Fatalf("sent %q", sent)
	}
}

func TestOriginalSaysWhatNeedsOurServer(t *testing.T) {
	server, client := startOriginal(t)
	ctx := t.Context()
	_, tests := client.RunTests(ctx, Tests{Class: "Crowd"}, Job{})
	_, apply := client.ApplySet(ctx, ChangeSet{Steps: []Step{EditStep(Edit{MethodRef: ledger("", ""), Source: "total ^2"})}}, Job{})
	_, inspect := client.Inspect(ctx, "3", nil, Page{}, Job{})
	_, references := client.Find("", Page{}).References(ctx, "Crowd", "", "")
	_, source := client.Find("", Page{}).SearchSource(ctx, "self")
	_, packaged := client.Classes(ctx, "", "Bank", Page{})
	_, wildcard := client.Classes(ctx, "B*r", "", Page{})
	_, processes := client.FindProcesses(ctx, ProcessQuery{}, Page{})
	for at, err := range []error{tests, apply, inspect, references, source, packaged, wildcard, processes} {
		if !errors.Is(err, errOriginalServer) {
			t.Errorf("case %d: got %v", at, err)
		}
	}
	if sent := server.Requests("EDIT"); len(sent) > 0 {
		t.Fatalf("sent %q", sent)
	}
}

func TestOriginalKnowsClassesInNameSpacesByShortNames(t *testing.T) {
	in := func(nameSpace, name, source string) *scripted.Class {
		class := scripted.NewClass(name, map[string]string{"total": source}, nil)
		class.NameSpace = nameSpace
		return class
	}
	server := scripted.Start(t, testKey, in("Bank", "Loan", "total ^0"), in("Bank", "Ledger", "total ^1"), in("", "Ledger", "total ^2"))
	ctx, client := t.Context(), clientOf(t, server.Addr)
	if got := must(client.Source(ctx, code.MethodRef{Class: "Loan", Selector: "total"})).Source; got != "total ^0" {
		t.Fatalf("got %q", got)
	}
	_, err := client.Class(ctx, "Bank.Loan")
	wantCode(t, err, CodeNotFound, "short names only")
	_, err = client.Source(ctx, code.MethodRef{Class: "Ledger", Selector: "total"})
	wantCode(t, err, CodeAmbiguous, "2 classes have that name")
	_, err = applyStep(ctx, client, EditStep(Edit{MethodRef: code.MethodRef{Class: "Ledger"}, Source: "total ^3"}))
	wantCode(t, err, CodeAmbiguous, "2 classes have that name")
	_, err = applyStep(ctx, client, DeleteClassStep("Ledger"))
	wantCode(t, err, CodeAmbiguous, "2 classes have that name")
	if sent := slices.Concat(server.Requests("EDIT"), server.Requests("DELETE")); len(sent) > 0 {
		t.Fatalf("sent %q", sent)
	}
}
