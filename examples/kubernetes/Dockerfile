# The official NiFi image, with nifikit and the chart's scripts added.
# The build context is the root of the repository.
ARG NIFI_VERSION=2.6.0

FROM golang:1.26 AS build
ENV CGO_ENABLED=0
WORKDIR /src
COPY . .
RUN go build -o /out/ ./examples/nifikit ./examples/reconcile ./examples/export ./examples/nodes ./examples/drain ./examples/shrink

FROM apache/nifi:${NIFI_VERSION}
COPY --from=build /out/ /usr/local/bin/
COPY examples/kubernetes/bin/ /usr/local/bin/
