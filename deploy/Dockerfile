# intentd on the CPU engine. From the repository's root:
#   docker build --file deploy/Dockerfile --tag intentd:0.1.0 .

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,id=intentd-cpu,target=/src/target \
    cargo build --locked --release -p intentd --features otel \
    && install --strip target/release/intentd /intentd

FROM debian:bookworm-slim
# For buckets behind HTTPS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /intentd /usr/local/bin/
ENV INTENTD_LISTEN=0.0.0.0:8080 \
    INTENTD_LOG_FORMAT=json
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["intentd"]
