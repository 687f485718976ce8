version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      ignore-rules:
        - cancelled
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A request type's own comment says what its Run does.
      - path: internal/ops/
        text: exported method \w+\.Run should have comment
      # These functions are the rows of one table, and share its signature.
      - path: internal/relay/requests.go
        linters: [unparam]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
