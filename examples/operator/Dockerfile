# The build context is the root of the repository.
FROM golang:1.26 AS build
ENV CGO_ENABLED=0
WORKDIR /src
COPY . .
RUN go build -C examples/operator -o /out/ .

FROM scratch
COPY --from=build /out/operator /operator
USER 65532
ENTRYPOINT ["/operator"]
