# Wraps a folder from deploy/lay-out-image. It pulls no base image.
FROM scratch
COPY root /
COPY --chown=65532:65532 credentials /credentials
USER 65532:65532
ENTRYPOINT ["/cobasket"]
