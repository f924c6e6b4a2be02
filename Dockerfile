FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -tags timetzdata,nomsgpack -ldflags '-s -w' -o /dragnet .

# The binary is static and has its own time zones, and the cluster mounts the only CA that it needs.
FROM scratch
COPY --from=build /dragnet /dragnet
USER 65532:65532
ENTRYPOINT ["/dragnet"]
CMD ["serve"]
