lint_version=2.12.2

# conda-forge's build saves minutes of compiling where micromamba is at hand.
get_lint() {
  if command -v micromamba >/dev/null &&
    micromamba create -q -y -p "$tools/lint" --override-channels -c conda-forge "golangci-lint=$lint_version"; then
    ln -sf "$tools/lint/bin/golangci-lint" "$tools/bin/"
  else
    GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
  fi
}
