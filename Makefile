export PATH := $(CURDIR)/.tools/bin:$(PATH)

VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
GO_BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build install demo tools lint quick test test-all test-openssh test-windows generate dist bench soak suites fuzz

build:
	$(GO_BUILD) -o bin/clibridge ./cmd/clibridge

install:
	$(subst go build,go install,$(GO_BUILD)) ./cmd/clibridge

demo: build
	@scripts/tools gst
	@bin/clibridge demo $(ARGS)

# Its own GOFLAGS, so that a linter which has to be compiled is not built for -race.
tools: export GOFLAGS := $(shell go env GOFLAGS)
tools:
	@scripts/tools gst squeak sshd dropbear lsof lint clients

# The compiler and the linter run a third faster with fewer collections, and share their work when all build for -race.
lint test dist: export GOGC := 400
lint test: export GOFLAGS := $(shell go env GOFLAGS) -race -gcflags=all=-dwarf=false

# The linter's cache holds absolute paths, so one shared with another checkout gives findings in that one's files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
lint: tools
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' ./...)); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go vet ./...
	golangci-lint run ./...

# With -short, a test ends where it would start an image.
quick:
	@scripts/tools sshd dropbear lsof clients
	go test -short -parallel 8 $$(go list ./... | grep -v /integration)

# Many tests wait for a deadline in an image, so more run at once than a small machine has cores.
test: lint
	go test -race -count=1 -parallel 4 -timeout 20m ./...

test-all: tools
	CLIBRIDGE_TEST_ALL=1 go test -count=1 -parallel 4 -timeout 40m ./...

test-openssh:
	@scripts/tools sshd dropbear lsof
	bin=$$(scripts/current-openssh) && CLIBRIDGE_TEST_TOOLS=$$bin go test -count=1 -tags currentopenssh ./internal/sshconfig ./tunnel

test-windows:
	@scripts/tools gst sshd wine
	go test -count=1 -tags wine -run '^TestWindows' ./integration

generate:
	CLIBRIDGE_GENERATE=1 go test -count=1 -run '^TestGenerated' ./cmd/clibridge ./mcpserver

dist:
	@scripts/tools clients
	scripts/dist '$(or $(VERSION),devel)' dist

bench: tools
	go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 30m ./integration

soak: tools
	go test -count=1 -v -run '^TestSoak$$' -timeout 45m ./integration -args -soak.calls=100000 -soak.faults=200
	go test -count=1 -v -run '^TestRunningBank$$' -parallel 3 -timeout 90m ./integration -args -bank.operations=3334
	go test -count=1 -v -run '^(TestSteppingChangesNoResult|TestSearchesAgreeWithTheImage)$$' -timeout 45m ./smalltalk -args \
		-stepping.programs=500 -queries.stride=1

# All of GNU Smalltalk's packages that have tests, but for those that want a database or the network, XML-PullParser,
# whose tests do not load, and Continuations, for which SUnit's own count differs from run to run.
suites: tools
	go test -count=1 -v -run '^TestVerdictsAreThoseOfSUnit$$' -timeout 30m ./smalltalk -args \
		-suites=Announcements,Complex,DebugTools,DhbNumericalMethods,Digest,Iconv,Magritte,Parser,SUnit,SandstoneDb,Seaside-Core,XML-XMLParser

# By default each input that finds new code is shrunk for up to a minute, during which nothing is fuzzed.
fuzz:
	@for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzzminimizetime 20x -fuzztime $(or $(FUZZTIME),20s) $$package || exit; done; done
