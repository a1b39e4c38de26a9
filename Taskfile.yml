version: "3"

tasks:
  build:
    desc: Build ./steradian
    cmds: [go build -o steradian ./cmd/steradian]

  test:
    desc: Run the tests that need only Go
    cmds: ["go test ./... {{.CLI_ARGS}}"]

  test:race:
    desc: Run the tests of the concurrent packages under the race detector
    cmds: ["go test -race -short ./client ./services/... ./internal/parallel ./internal/stream/... ./internal/pipeline ./internal/output/web"]

  test:tools:
    desc: Test the page in Chromium and Firefox, and the chart with Helm
    deps: [page:tools]
    cmds:
      - go test -tags browser ./test/browser
      - go test -tags helm -run Chart ./cmd/steradian

  test:packed:
    desc: Test the reading of text with the packed dictionaries, which `task dist` uses
    deps: [pack]
    cmds: [go test -tags packed ./internal/input/text]

  test:arm64:
    desc: Test the NEON kernels, and a small fit, under qemu
    env: {GOARCH: arm64, CGO_ENABLED: "0"}
    vars:
      # Without optimisation, the libraries compile in half the time.
      TEST: go test -exec qemu-aarch64-static -gcflags='github.com/...=-N -l'
    cmds:
      - "{{.TEST}} ./internal/model/kernel"
      - "{{.TEST}} -run TestFitTagsEveryDocument ./cmd/steradian"

  lint:
    desc: Vet and lint all code, tests and the page's scripts included
    deps: [page:tools]
    cmds:
      - go vet -tags browser,helm ./...
      - GOARCH=arm64 go vet ./internal/model/kernel
      - golangci-lint run --build-tags browser,helm ./...
      - cd internal/model/kernel/gen && go vet ./... && golangci-lint run ./...
      - npm --prefix internal/output/page run check

  page:tools:
    desc: Install what checks the page's scripts
    dir: internal/output/page
    cmds: [npm ci --ignore-scripts --no-audit --no-fund]
    status: [test node_modules/.package-lock.json -nt package-lock.json]

  chaos:
    desc: Put real processes through 200 faults
    cmds: ["go test ./test/chaos -v -timeout 2h -faults 200 {{.CLI_ARGS}}"]

  bench:
    desc: Measure Steradian beside its peers; see `task bench -- --help`
    cmds: ["go run ./bench {{.CLI_ARGS}}"]

  generate:
    desc: Regenerate the assembly kernels and the JSON Schemas
    cmds: [go generate ./...]

  demo:
    desc: Run the demo
    cmds: [go run ./cmd/steradian demo]

  pack:
    desc: Pack the dictionaries for a build with `-tags packed`, which is 14 MB smaller
    dir: internal/input/text/dictionary
    cmds: [go run ./pack data]

  dist:
    desc: Make archives for Linux, macOS and Windows, on amd64 and arm64, with checksums, in dist/
    deps: [pack]
    vars:
      VERSION:
        sh: awk '/^## / {print $2; exit}' CHANGELOG.md
      TARGETS: '{{.TARGETS | default "linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64"}}'
    cmds:
      - rm -rf dist
      - for: {var: TARGETS}
        cmd: |
          name=steradian-{{.VERSION}}-{{.ITEM}}
          CGO_ENABLED=0 GOOS={{.ITEM | splitList "-" | first}} GOARCH={{.ITEM | splitList "-" | last}} go build -tags packed -trimpath -ldflags=-s -o dist/$name/ ./cmd/steradian
          cp -R LICENSE README.md CHANGELOG.md docs dist/$name/
          tar -C dist -czf dist/$name.tar.gz $name
          rm -r dist/$name
      - cd dist && shasum -a 256 *.tar.gz > SHA256SUMS
