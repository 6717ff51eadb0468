# From the repository's root: docker build -f packaging/Dockerfile -t stepwell .

FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# Cargo builds the console with npm.
COPY --from=node /usr/local /opt/node
ENV PATH=/opt/node/bin:$PATH
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/stepwell --root /opt/stepwell

FROM debian:bookworm-slim
# Python runs code steps. tini reaps what an MCP server leaves behind.
# Versions are not pinned, so that each build takes Debian's security fixes.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --no-create-home --shell /usr/sbin/nologin stepwell \
    && install -d -o stepwell -g stepwell -m 700 /data
COPY --from=build /opt/stepwell/bin/stepwell /usr/local/bin/stepwell
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/stepwell/

USER 10001:10001
ENV STEPWELL_DB=/data/stepwell.db STEPWELL_CACHE=/data/cache STEPWELL_LOG_FORMAT=json
VOLUME /data
WORKDIR /data
EXPOSE 8080
HEALTHCHECK CMD ["python3", "-c", \
    "from urllib.request import *; build_opener(ProxyHandler({})).open('http://127.0.0.1:8080/healthz?ready')"]
ENTRYPOINT ["tini", "--", "stepwell"]
CMD ["serve", "/project", "--listen", "0.0.0.0:8080"]
