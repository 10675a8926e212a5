# What the Compose files here share. It is not run by itself.
x-confined: &confined
  image: ${COBASKET_IMAGE:-cobasket}
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # With swap, a process over its limit would crawl rather than spill.
  mem_limit: ${MEMORY_LIMIT:-4g}
  memswap_limit: ${MEMORY_LIMIT:-4g}
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

services:
  # The only container that sees both keys. It makes them once, and exits.
  keygen:
    <<: *confined
    command: keygen /credentials --if-missing
    network_mode: none
    volumes:
      - coordinator-credentials:/credentials/coordinator
      - worker-credentials:/credentials/worker

  worker:
    <<: *confined
    command: worker
    environment:
      COBASKET_LISTEN: 0.0.0.0:7411
      COBASKET_CREDENTIALS: /credentials/worker
      COBASKET_METRICS: ${COBASKET_METRICS:-}
      COBASKET_LOG_FORMAT: ${COBASKET_LOG_FORMAT:-}
    healthcheck:
      test: [CMD, /cobasket, health]
      interval: 5s
      timeout: 5s
    restart: on-failure
    volumes:
      - worker-credentials:/credentials/worker:ro
      # On disk, because a tmpfs would count against the memory limit that spilling relieves.
      - /tmp

  coordinator:
    <<: *confined
    # Root only until it has read its key. It then becomes the owner of /data, with no
    # capability, so that it can write there and the results are that user's.
    user: "0:0"
    cap_add: [DAC_OVERRIDE, SETGID, SETUID]
    environment:
      COBASKET_RUN_AS_OWNER: /data
      COBASKET_CREDENTIALS: /credentials/coordinator
      COBASKET_LOG_FORMAT: ${COBASKET_LOG_FORMAT:-}
    working_dir: /data
    volumes:
      - coordinator-credentials:/credentials/coordinator:ro
      - /tmp

volumes:
  coordinator-credentials:
  worker-credentials:
