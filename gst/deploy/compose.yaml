# CLTTS_API_KEY=KEY docker compose -f gst/deploy/compose.yaml up
name: cltts

services:
  cltts:
    image: localhost/cltts
    pull_policy: build
    build:
      context: ../..
      dockerfile: gst/deploy/Containerfile
    environment:
      CLTTS_API_KEY: ${CLTTS_API_KEY:?Set CLTTS_API_KEY to the key that clients must send}
      CLTTS_PULL: ${CLTTS_PULL:-en_US-ljspeech-medium}
      # For Home Assistant, with the port below. Wyoming has no key.
      # CLTTS_WYOMING_WITHOUT_KEY: "yes"
    command: [--drain-timeout, "30"]
    stop_grace_period: 35s
    ports:
      - 8000:8000
      # - 10200:10200
    volumes:
      - data:/data
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # For an NVIDIA GPU:
    # gpus: all
    # For an Intel or AMD GPU, with the number that `stat -c %g /dev/dri/renderD128` prints:
    # devices: [/dev/dri]
    # group_add: ["105"]

volumes:
  data:
