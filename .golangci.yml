version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable: [depguard, errorlint, ginkgolinter, gocritic, lll, misspell, revive, unconvert, usetesting]
  settings:
    lll: {line-length: 120}
    gocritic:
      disable-all: true
      enabled-checks: [ruleguard]
      settings:
        ruleguard: {rules: "${base-path}/.ci/lint/rules.go", failOn: all}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        plugins: # a built-in has no way into the host that an outsider lacks
          files: ["**/plugins/**", "!$test"]
          deny:
            - {pkg: github.com/nluhost/nluhost/framework/host, desc: "plugins import only sdk, nlu and plugins/internal"}
            - {pkg: github.com/nluhost/nluhost/framework/labelling, desc: "plugins import only sdk, nlu and plugins/internal"}
            - {pkg: github.com/nluhost/nluhost/framework/cli, desc: "plugins import only sdk, nlu and plugins/internal"}
            - {pkg: github.com/nluhost/nluhost/framework/pluginpb, desc: "plugins import only sdk, nlu and plugins/internal"}
        framework:
          files: ["**/framework/**", "!$test"]
          deny:
            - {pkg: github.com/nluhost/nluhost/plugins, desc: "the host knows no plugin by name"}
        internal:
          files: ["**/framework/internal/**", "**/framework/sdk/*.go", "**/framework/nlu/**", "!$test", "!**/internal/bulk/**", "!**/internal/requestjson/**", "!**/internal/server/**", "!**/internal/compare/**", "!**/internal/suite/**"]
          deny:
            - {pkg: github.com/nluhost/nluhost/framework/cli, desc: "imports point one way"}
            - {pkg: github.com/nluhost/nluhost/framework/host, desc: "imports point one way"}
        labelling: # it stands on host, and only the command line and the server on it
          files: ["**/framework/**", "!$test", "!**/framework/cli/**", "!**/internal/server/**"]
          deny:
            - {pkg: github.com/nluhost/nluhost/framework/labelling, desc: "imports point one way"}
        vocabulary: # what every plugin links knows nothing of the host's side
          files: ["**/framework/sdk/*.go", "**/framework/nlu/**", "**/framework/polytope/**", "**/internal/wire/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/nluhost/nluhost/framework/internal/wire
            - github.com/nluhost/nluhost/framework/internal/terminal
            - github.com/nluhost/nluhost/framework/internal/files
            - github.com/nluhost/nluhost/framework/internal/yamlpos
          deny:
            - {pkg: github.com/nluhost/nluhost/framework/internal, desc: "a plugin would link the host's side"}
        dataset: # reading data needs no plugin, config, model or score
          files: ["**/internal/dataset/**", "**/internal/yamlpos/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/nluhost/nluhost/framework/nlu
            - github.com/nluhost/nluhost/framework/internal/dataset
            - github.com/nluhost/nluhost/framework/internal/files
            - github.com/nluhost/nluhost/framework/internal/jsontext
            - github.com/nluhost/nluhost/framework/internal/suggest
            - github.com/nluhost/nluhost/framework/internal/yamlpos
          deny:
            - {pkg: github.com/nluhost/nluhost/framework, desc: "imports point one way"}
        leaves:
          files: ["**/internal/assets/**", "**/internal/files/**", "**/internal/jsontext/**", "**/internal/terminal/**", "**/framework/pluginpb/**", "**/framework/polytope/**", "!$test"]
          deny:
            - {pkg: github.com/nluhost/nluhost, desc: "it stands on nothing of ours"}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [revive], text: dot-imports}
issues: {max-issues-per-linter: 0, max-same-issues: 0}
formatters:
  enable: [gofmt]
