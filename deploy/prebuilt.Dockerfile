# Wraps a binary from deploy/build-static. It pulls no base image.
FROM scratch
COPY cobasket /cobasket
ENTRYPOINT ["/cobasket"]
