FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN go run -C internal/input/text/dictionary ./pack data \
    && CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -tags packed -trimpath -ldflags=-s -o /out/bin/steradian ./cmd/steradian \
    && mkdir -p /empty

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /tmp
COPY LICENSE /
USER 65532:65532
ENV STERADIAN_DATA=/data
EXPOSE 4222 4280
ENTRYPOINT ["/bin/steradian"]
