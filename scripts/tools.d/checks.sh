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

# Claude Code, the official TypeScript MCP clients and bundle validator, and a Node to run them.
get_clients() {
  if ! adopt node; then
    command -v micromamba >/dev/null || { echo 'tools: the MCP client tests need Node 20 or later, with npm (Debian: apt install nodejs npm).' >&2; exit 1; }
    micromamba create -q -y -p "$tools/node" --override-channels -c conda-forge nodejs
    ln -sf "$tools/node/bin/node" "$tools/bin/"
  fi
  mkdir -p "$tools/clients"
  cp "$scripts/../integration/testdata/clients/package.json" "$tools/clients/"
  (cd "$tools/clients" && PATH=$PATH:$tools/node/bin npm install --ignore-scripts --no-audit --no-fund --loglevel=error)
  # Claude Code's own install script puts the program for this system in place.
  "$tools/bin/node" "$tools/clients/node_modules/@anthropic-ai/claude-code/install.cjs"
  ln -sf ../clients/node_modules/@anthropic-ai/claude-code/bin/claude.exe "$tools/bin/claude"
}
