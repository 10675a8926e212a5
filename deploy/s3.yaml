# Workers that read their own parts of a bucket, and an S3 server that holds it. See docs/storage.md.
x-after-keygen: &after-keygen
  keygen:
    condition: service_completed_successfully

x-keys: &keys
  AWS_ACCESS_KEY_ID: ${S3_KEY_ID:?set S3_KEY_ID}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set S3_SECRET}

services:
  keygen:
    extends: { file: roles.yaml, service: keygen }

  s3:
    image: ${S3_IMAGE:-chrislusf/seaweedfs:4.18}
    # Only its S3 port asks for a key, so the others stay on its own loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -master.volumeSizeLimitMB=1024 -volume.max=0 -master.telemetry=false
    environment: *keys
    networks: [default, upload]
    ports: ["127.0.0.1:${S3_PORT:-8333}:8333"]
    restart: on-failure
    volumes:
      - objects:/data
      - /tmp

  worker:
    extends: { file: roles.yaml, service: worker }
    depends_on: *after-keygen
    scale: 3
    environment:
      <<: *keys
      AWS_ENDPOINT_URL: http://s3:8333
      COBASKET_DATA: s3://${S3_BUCKET:-sales}

  coordinator:
    extends: { file: roles.yaml, service: coordinator }
    depends_on: *after-keygen
    command: inspect s3://${S3_BUCKET:-sales}
    environment:
      <<: *keys
      AWS_ENDPOINT_URL: http://s3:8333
      COBASKET_WORKERS: worker:7411
    # A place for results.
    volumes:
      - ${DATA_DIR:-../examples}:/data

volumes:
  coordinator-credentials:
  worker-credentials:
  objects:

networks:
  default:
    internal: true
  # Only the server is on it, to publish its port on this machine's loopback.
  upload:
