GOLANGCI_VERSION := 2.15.0
FUZZ ?= Fuzz
FUZZTIME ?= 30s
UDF_ARCHES ?= amd64 arm64
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(TOOLS)/jdk/bin:$(TOOLS)/thrift/bin:$(PATH):$(TOOLS)/postgres/bin

.PHONY: build release test lint linter engines udf bench bench-fleet pgo fuzz generate screenshot

build:
	CGO_ENABLED=0 go build -trimpath -o bin/guiyi ./cmd/guiyi

release:
	@sh .ci/find-engines '$(TOOLS)' jdk spark
	rm -rf dist
	sh release/build dist '$(TOOLS)/spark/pyspark/jars' $(PLATFORMS)

udf:
	@sh .ci/find-engines '$(TOOLS)' jdk spark
	@set -e; for arch in $(UDF_ARCHES); do \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build -trimpath -ldflags=-s -o bin/linux-$$arch/guiyi ./cmd/guiyi; \
	done
	sh deploy/udf/build-jar bin/guiyi-udf.jar '$(TOOLS)/spark/pyspark/jars' $(foreach arch,$(UDF_ARCHES),$(arch)=bin/linux-$(arch)/guiyi)

# -count=1, because go test cannot see that a test depends on the binary or the jar.
# -pgo=off spares compiling every dependency a second time for the tests of cmd/guiyi.
test: lint engines
	go vet -pgo=off ./...
	go test -pgo=off -race -count=1 -timeout 14m ./...

# Through env, because older versions of make look for programs on their own PATH.
lint: linter
	env golangci-lint run ./...

# Another version would report other things.
linter:
	@golangci-lint version 2>/dev/null | grep -qF 'version $(GOLANGCI_VERSION) ' || \
		GOBIN='$(TOOLS)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)

engines:
	@sh .ci/find-postgres '$(TOOLS)/postgres'
	@sh .ci/find-engines '$(TOOLS)' jdk spark thrift valkey kubernetes compose systemd chromium

bench:
	go run ./internal/bench $(BENCHFLAGS)

bench-fleet:
	go run ./internal/fleettest/bench $(BENCHFLAGS)

# go build finds default.pgo by itself, and optimises what it shows to be hot.
pgo:
	go run ./internal/bench -profile cmd/guiyi/default.pgo $(BENCHFLAGS)

# Go fuzzes one target at a time. FUZZ is a pattern for their names.
fuzz:
	@git grep --untracked -oE '^func Fuzz[[:alnum:]_]*' -- '*_test.go' | sed 's|/[^/]*:func | |' | grep -E ' .*($(FUZZ))' | \
	while read -r package target; do \
		echo "$$package $$target"; \
		go test -pgo=off -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) ./$$package || exit; \
	done

generate:
	@sh .ci/find-engines '$(TOOLS)' thrift
	go generate ./...

# The README's picture is one that a test takes, of the invented library in examples.
screenshot:
	GUIYI_TEST_SCREENSHOTS='$(TOOLS)/screenshots' go test -count=1 -run '^TestTryPage$$' ./worker/serve
	cp '$(TOOLS)/screenshots/try-address-en-US.png' docs/images/console.png
