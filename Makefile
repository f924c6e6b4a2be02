IMAGE     ?= localhost/dragnet:dev
VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
REVISION  ?= $(shell git rev-parse HEAD 2>/dev/null)
ARCHES    ?= amd64 arm64
PLATFORMS ?= $(foreach os,linux darwin windows,$(os)-amd64 $(os)-arm64)

# How images and releases are compiled, and where the images' binaries go. test/pod overrides these three.
GO_BUILD   := CGO_ENABLED=0 go build -trimpath
GO_LDFLAGS := -s -w
BIN        := bin

# $(call compile,OS-ARCH,OUTPUT,PACKAGE)
compile = GOOS=$(word 1,$(subst -, ,$(1))) GOARCH=$(word 2,$(subst -, ,$(1))) $(GO_BUILD) -tags nomsgpack \
	-ldflags '$(GO_LDFLAGS) -X dragnet/app/cli.version=$(VERSION)' -o '$(2)' $(3)

PACK_IMAGE     = go run ./config/image -name '$(IMAGE)' -version '$(VERSION)' -revision '$(REVISION)'
IMAGE_BINARIES = $(foreach arch,$(ARCHES),'$(BIN)/linux-$(arch)/dragnet')

CONTROLLER_GEN := go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
WIRE           := go run github.com/google/wire/cmd/wire@v0.7.0
GOLANGCI_LINT  := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
AS_ROOT        := $(if $(filter 0,$(shell id -u)),,sudo)

# helm takes minutes to compile, so it comes from conda-forge where micromamba is at hand.
ifneq ($(shell command -v micromamba),)
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/dragnet
HELM  := $(TOOLS)/kubernetes-helm-4.2.0/bin/helm
generate lint: $(HELM)
else
HELM  := go run helm.sh/helm/v4/cmd/helm@v4.3.3
endif

.DEFAULT_GOAL := build
.PHONY: build browser test race demo bench generate lint push image rootfs image-name image-binaries release

# nomsgpack leaves out a codec of gin's that is a tenth of the binary.
build:
	go build -tags nomsgpack -o '$(BIN)/dragnet' .
	go build -o '$(BIN)/dragnet-demo' ./test/demo

# -count=1, because Go's test cache cannot see the sources of the binary that the cluster tests build.
# -vet=off saves minutes on an empty cache; .ci/run runs all of go vet.
# The slowest package is named first, so that it starts first. KUBERNETES_VERSION=1.32 chooses another API server;
# test/pod always runs on the oldest supported one as well.
test: browser
	go test -count=1 -vet=off -timeout 20m ./test/operations ./...

# The playground's tests need a browser, which conda-forge does not offer. Without one they fail, and say so.
browser:
ifeq ($(CHROMIUM)$(shell for name in chromium chromium-browser google-chrome; do command -v $$name || true; done),)
ifneq ($(shell command -v apt-get),)
	$(AS_ROOT) apt-get update -qq
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
endif
endif

# The packages that start goroutines, or whose values several share. Everything is compiled anew for the race detector, and
# in half the time without optimisation. SEQUENTIAL names long tests that run in one goroutine.
SEQUENTIAL := TestExactlyWhatTheRulesCover|TestParsedNamespaces|TestAThousandNamespaces|TestTooManyDifferences
race:
	go test -race -count=1 -vet=off -gcflags='all=-N -l -dwarf=false' -skip '$(SEQUENTIAL)' $(RACE_FLAGS) \
		./controllers/... ./app/operator/... ./app/bodylimit ./app/webapp ./core/store ./core/lang/intern

demo: build
	@'$(BIN)/dragnet-demo' --samples samples

bench:
	@go run ./test/bench

generate:
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=config/chart/crd
	go run ./config/schema config/chart/crd/api.kubemod.io_modrules.yaml config/schema/modrule.json
	go run ./config/schema config/chart/crd/api.kubemod.io_modruleexceptions.yaml config/schema/modruleexception.json
	$(HELM) template dragnet config/chart --namespace kubemod-system --kube-version 1.34.0 \
		--no-hooks --set renderNamespace=true >config/bundle/dragnet.yaml.tmp
	mv config/bundle/dragnet.yaml.tmp config/bundle/dragnet.yaml
	$(WIRE) ./app/operator

lint:
	$(GOLANGCI_LINT) run
	$(HELM) lint --quiet --strict --kube-version 1.34.0 config/chart

ifeq ($(origin IMAGE),file)
push:
	$(error say where to push: make push IMAGE=registry.example.com/dragnet:dev)
else
push: image-binaries
	$(PACK_IMAGE) push $(IMAGE_BINARIES)
endif

image: image-binaries
	$(PACK_IMAGE) save '$(BIN)' $(IMAGE_BINARIES)

# The files of the image, for the Dockerfile. It takes one architecture.
rootfs: image-binaries
	rm -rf '$(BIN)/rootfs'
	$(PACK_IMAGE) rootfs '$(BIN)/rootfs' $(IMAGE_BINARIES)

# The name is checked first, as compiling takes minutes.
image-binaries: image-name $(addprefix binary-linux-,$(ARCHES))

image-name:
	@$(PACK_IMAGE) check

binary-%:
	$(call compile,$*,$(BIN)/$*/,.)

release:
	rm -rf dist
	$(MAKE) $(addprefix archive-,$(PLATFORMS))
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) dragnet-* >SHA256SUMS

# dragnet-demo needs a Unix shell, so the archives for Windows leave it out.
archive-%: NAME = dragnet-$(VERSION)-$*
archive-%:
	mkdir -p dist/$(NAME)/config dist/$(NAME)/app/webapp
	$(call compile,$*,dist/$(NAME)/,.)
	$(if $(filter windows-%,$*),,$(call compile,$*,dist/$(NAME)/dragnet-demo,./test/demo))
	cp -R README.md CHANGELOG.md CONTRIBUTING.md docs samples dist/$(NAME)
	cp app/webapp/openapi.yaml dist/$(NAME)/app/webapp
	cp app/webapp/page/codemirror/LICENSE dist/$(NAME)/LICENSE.codemirror
	cp -R $(filter-out %.go config/image,$(wildcard config/*)) dist/$(NAME)/config
	cd dist && $(if $(filter windows-%,$*),zip -qr $(NAME).zip,tar -czf $(NAME).tar.gz) $(NAME)
	rm -r dist/$(NAME)

$(TOOLS)/kubernetes-helm-%/bin/helm:
	micromamba create --yes --quiet --prefix '$(TOOLS)/kubernetes-helm-$*' --channel conda-forge kubernetes-helm=$*
