# The same image as `make push` builds, for those who must build with a container engine.
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH VERSION=dev
RUN make rootfs ARCHES="$TARGETARCH" VERSION="$VERSION"

FROM scratch
ARG VERSION=dev REVISION
LABEL org.opencontainers.image.title="Dragnet"
LABEL org.opencontainers.image.description="Patches or rejects Kubernetes objects by rule"
LABEL org.opencontainers.image.version="$VERSION"
LABEL org.opencontainers.image.revision="$REVISION"
COPY --from=build /src/bin/rootfs /
USER 65532:65532
ENTRYPOINT ["/dragnet"]
CMD ["serve"]
