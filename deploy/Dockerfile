# Builds the image with nothing but Docker. The context is the repository's root.
FROM rust:1.95 AS build
WORKDIR /source
COPY . .
RUN deploy/build-static /cobasket

FROM scratch
COPY --from=build /cobasket /cobasket
ENTRYPOINT ["/cobasket"]
