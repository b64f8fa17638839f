# From the top folder: docker build -f deploy/Dockerfile -t goalpost .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock build.rs ./
COPY benches benches
COPY engine engine
COPY eval eval
COPY locales locales
COPY migrations migrations
COPY src src
RUN cargo install --locked --profile dist --no-default-features --path . --root /out

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data goalpost
COPY --from=build /out/bin/goalpost /usr/local/bin/goalpost
USER 10001
ENV GOALPOST_HOME=/data
EXPOSE 8710
ENTRYPOINT ["goalpost"]
CMD ["serve"]
