# The last release, built from its own source, for the tests that hold this one compatible with it.
get_released() {
  rm -rf "$tools/released"
  mkdir "$tools/released"
  tar -xzf "$scripts/../internal/testrig/testdata/released.tar.gz" -C "$tools/released"
  # The flags are those of `make dist`, so that the two share compiled libraries.
  CGO_ENABLED=0 go -C "$tools/released" build -trimpath -gcflags=all=-dwarf=false -buildvcs=false -o "$tools/bin/clibridge-released" ./cmd/clibridge
}
