# From the top of the checkout:
#
#     docker build -f deploy/Dockerfile -t scenesync .
#     docker run -d --name scenesync --read-only -p 7420:7420 -v scenesync:/data scenesync
#     docker logs scenesync      # shows the admin's invite
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
COPY deploy/install-deps /source/deploy/
RUN /source/deploy/install-deps build
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DSCN_STATIC=ON \
 && cmake --build /build --target scenesyncd scenesync \
 && install -D -s -t /image/usr/bin /build/bin/scenesyncd /build/bin/scenesync \
 && install -D -m 644 -t /image/etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
 && install -D -m 644 -t /image/usr/share/doc/scenesync /source/LICENSE \
 && install -d -m 700 /volume/data

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /volume /
USER 65532:65532
ENV PATH=/usr/bin \
    SCENESYNCD_DATA=/data \
    SCENESYNCD_LISTEN=0.0.0.0:7420 \
    SQLITE_TMPDIR=/data \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
VOLUME /data
EXPOSE 7420
HEALTHCHECK --interval=15s --timeout=10s CMD ["/usr/bin/scenesyncd", "--health-check"]
ENTRYPOINT ["/usr/bin/scenesyncd"]
