GOLANGCI_VERSION := 2.15.0
FUZZTIME ?= 30s

TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(PATH):$(TOOLS)/postgres/bin

.PHONY: build test lint linter postgres bench pgo fuzz generate

build:
	CGO_ENABLED=0 go build -trimpath -o bin/guiyi ./cmd/guiyi

test: lint postgres
	go vet ./...
	go test -race -timeout 14m ./...

# Through env, because older versions of make look for programs on their own PATH.
lint: linter
	env golangci-lint run ./...

# Another version would report other things.
linter:
	@golangci-lint version 2>/dev/null | grep -qF 'version $(GOLANGCI_VERSION) ' || \
		GOBIN='$(TOOLS)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)

postgres:
	@sh .ci/find-postgres '$(TOOLS)/postgres'

bench:
	go run ./internal/bench $(BENCHFLAGS)

# go build finds default.pgo by itself, and optimises what it shows to be hot.
pgo:
	go run ./internal/bench -profile cmd/guiyi/default.pgo $(BENCHFLAGS)

# Go fuzzes one target at a time.
fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

generate:
	go generate ./...
