version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam

  exclusions:
    presets:
      - std-error-handling # Close, Remove and printing

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports point from the commands down to skill, never back. Leaf helpers such as
    # internal/text, json5, atomicfile, search and openclaw are open to every layer.
    depguard:
      rules:
        skill:
          files: ["${base-path}/skill/**", "!$test"]
          deny:
            - { pkg: github.com/knack-skills/knack/config, desc: a skill reads the same under any config }
            - { pkg: github.com/knack-skills/knack/catalog, desc: catalog is built on skill }
            - { pkg: github.com/knack-skills/knack/audit, desc: audit is built on skill }
            - { pkg: github.com/knack-skills/knack/hub, desc: reading a skill needs no network }
            - { pkg: net$, desc: reading a skill needs no network }
            - { pkg: net/http, desc: reading a skill needs no network }

        config:
          files: ["${base-path}/config/**", "!$test"]
          deny:
            - { pkg: github.com/knack-skills/knack/catalog, desc: catalog is built on config }
            - { pkg: github.com/knack-skills/knack/audit, desc: settings are read before any audit }
            - { pkg: github.com/knack-skills/knack/hub, desc: reading settings needs no network }

        catalog:
          files: ["${base-path}/catalog/**", "!$test"]
          deny:
            - { pkg: github.com/knack-skills/knack/audit, desc: audits belong to the write road }
            - { pkg: github.com/knack-skills/knack/hub, desc: the read road needs no network }
            - { pkg: net/http, desc: the read road needs no network }

        audit:
          files: ["${base-path}/audit/**", "!$test"]
          deny:
            - { pkg: net/http, desc: an audit is offline }
            - { pkg: github.com/knack-skills/knack/hub, desc: an audit is offline }
            - { pkg: os/exec, desc: an audit runs nothing }
            - { pkg: github.com/knack-skills/knack/config, desc: a verdict depends on the skill alone }
            - { pkg: github.com/knack-skills/knack/catalog, desc: a verdict depends on the skill alone }

        libraries:
          files:
            - "${base-path}/{skill,config,catalog,audit,hub}/**"
            - "${base-path}/internal/{text,json5,atomicfile,statefile,sandboxcfg,search,openclaw,bundled}/**"
            - "!$test"
          deny:
            - { pkg: github.com/knack-skills/knack/internal/model, desc: &above the application is built on the libraries }
            - { pkg: github.com/knack-skills/knack/internal/grant, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/source, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/store, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/run, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/workshop, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/migrate, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/agent, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/mcp, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/gateway, desc: *above }
            - { pkg: github.com/knack-skills/knack/internal/registry, desc: *above }
            - { pkg: github.com/spf13/cobra, desc: a library has no command line }

        cli:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/internal/cli/**"]
          deny:
            - { pkg: github.com/knack-skills/knack/internal/cli, desc: "the CLI is a thin caller: move what you need out of it" }

        start-up:
          files: ["!$test"]
          deny:
            - { pkg: github.com/alecthomas/chroma/v2/lexers, desc: adds 5 ms to every command }
            - { pkg: github.com/alecthomas/chroma/v2/styles, desc: adds 5 ms to every command }
            - { pkg: github.com/santhosh-tekuri/jsonschema, desc: adds 4 ms to every command; use google/jsonschema-go }
            - { pkg: github.com/openai/openai-go, desc: the vendors' SDKs double the binary }
            - { pkg: github.com/anthropics/anthropic-sdk-go, desc: the vendors' SDKs double the binary }
            - { pkg: gocloud.dev, desc: links over 200 packages; use minio-go }

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
