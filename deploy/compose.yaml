# A coordinator and any number of workers, under mutual TLS. See docs/operating.md.
x-after-keygen: &after-keygen
  keygen:
    condition: service_completed_successfully

services:
  keygen:
    extends: { file: roles.yaml, service: keygen }

  worker:
    extends: { file: roles.yaml, service: worker }
    depends_on: *after-keygen
    scale: 3

  coordinator:
    extends: { file: roles.yaml, service: coordinator }
    # Not on the workers, whose number `run` would then reset. It waits for them itself.
    depends_on: *after-keygen
    command: rules /data/shop.csv --expect-workers 3 --format table --limit 20
    environment:
      COBASKET_WORKERS: worker:7411
    volumes:
      - ${DATA_DIR:-../examples}:/data

volumes:
  coordinator-credentials:
  worker-credentials:

networks:
  # Nothing here needs the outside, so there is no way in or out.
  default:
    internal: true
