# From the repository's root: docker build --file deploy/Dockerfile --tag hopwire .
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked && cp target/release/hopwire /hopwire

FROM debian:bookworm-slim
# The certificates are for reaching providers, and curl for health checks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --no-create-home hopwire \
    && install --directory --owner hopwire --mode 700 /data
COPY --from=build /hopwire /usr/local/bin/hopwire
USER hopwire
WORKDIR /data
ENV HOPWIRE_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["hopwire"]
CMD ["serve", "--addr", "0.0.0.0:3000"]
