# Three stores that keep their own sales, in $DATA_DIR/north, south and east.
# Each worker sees only its own folder. See docs/operating.md.
x-after-keygen: &after-keygen
  keygen:
    condition: service_completed_successfully

x-store: &store
  extends: { file: roles.yaml, service: worker }
  depends_on: *after-keygen
  command: worker --data /data
  # For sales that a group may read, but not everyone.
  group_add: ["${DATA_GID:-65532}"]

services:
  keygen:
    extends: { file: roles.yaml, service: keygen }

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
    extends: { file: roles.yaml, service: coordinator }
    depends_on: *after-keygen
    command: inspect --on-workers "*"
    environment:
      COBASKET_WORKERS: north,south,east
      COBASKET_EXPECT_WORKERS: "3"
    # The catalog, and a place for results.
    volumes:
      - ${DATA_DIR:?set DATA_DIR}/head-office:/data

volumes:
  coordinator-credentials:
  worker-credentials:

networks:
  # Nothing here needs the outside, so there is no way in or out.
  default:
    internal: true
