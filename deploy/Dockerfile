# From the checkout's root: docker build -f deploy/Dockerfile -t nluhost:0.1.0 .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /nluhost ./cmd/nluhost

# The batch job needs a shell to redirect its input and output.
FROM alpine:3.22
COPY --from=build /nluhost /usr/local/bin/nluhost
# Only training with an encoder needs certificates and a cache: a model file stands alone.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN mkdir -p /cache/huggingface && chown -R 65532:65532 /cache
ENV HF_HOME=/cache/huggingface
USER 65532:65532
EXPOSE 5005
ENTRYPOINT ["nluhost"]
CMD ["serve", "-m", "/models", "--addr", "0.0.0.0:5005"]
