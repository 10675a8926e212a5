# A coordinator and any number of workers. See docs/cluster.md.
x-cobasket: &cobasket
  image: cobasket
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true

services:
  worker:
    <<: *cobasket
    command: worker --listen 0.0.0.0:7411 --insecure
    scale: 3

  coordinator:
    <<: *cobasket
    command: rules /data/shop.csv --expect-workers 3 --format table --limit 20
    environment:
      COBASKET_WORKERS: worker:7411
      COBASKET_INSECURE: "true"
    volumes:
      - ${DATA_DIR:-../examples}:/data
    working_dir: /data

networks:
  # Traffic is unencrypted, so it stays on this host and no port is published.
  default:
    internal: true
