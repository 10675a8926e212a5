# Three stores that keep their own sales, in $DATA_DIR/north, south and east.
# Each worker sees only its own folder. See docs/cluster.md.
x-cobasket: &cobasket
  image: cobasket
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true

x-store: &store
  <<: *cobasket
  command: worker --listen 0.0.0.0:7411 --insecure --data /data

services:
  north:
    <<: *store
    volumes:
      - ${DATA_DIR:?set DATA_DIR}/north:/data:ro
  south:
    <<: *store
    volumes:
      - ${DATA_DIR:?set DATA_DIR}/south:/data:ro
  east:
    <<: *store
    volumes:
      - ${DATA_DIR:?set DATA_DIR}/east:/data:ro

  coordinator:
    <<: *cobasket
    command: inspect --on-workers "*"
    environment:
      COBASKET_WORKERS: north,south,east
      COBASKET_EXPECT_WORKERS: "3"
      COBASKET_INSECURE: "true"
    # The catalog, and a place for results.
    volumes:
      - ${DATA_DIR:?set DATA_DIR}/head-office:/data
    working_dir: /data

networks:
  # Traffic is unencrypted, so it stays on this host and no port is published.
  default:
    internal: true
