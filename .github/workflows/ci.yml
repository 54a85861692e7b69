name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: debian:bookworm
      # The tests wait for processes to end, which needs an init, and Chromium needs shared memory.
      options: --init --shm-size 1g
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: ./dev test
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: results
          path: build/results

  packages:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: ./dev deb
      - run: apt-get install -y --no-install-recommends lintian ./build/deb/*.changes
      - run: lintian --fail-on error,warning build/deb/*.changes
      - run: cltts devices
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.arch }}
          path: |
            build/deb/*.deb
            build/deb/*.changes
            build/deb/*.buildinfo

  image:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Build the image, and hear it
        env:
          CLTTS_API_KEY: only-for-this-job
        run: |
          docker compose -f gst/deploy/compose.yaml up --wait --wait-timeout 600
          curl --fail -H "Authorization: Bearer $CLTTS_API_KEY" --json '{"input": "Hello."}' \
            -o hello.mp3 localhost:8000/v1/audio/speech
          docker compose -f gst/deploy/compose.yaml down
      - run: docker save localhost/cltts | gzip >cltts.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ runner.arch }}
          path: cltts.tar.gz
