name: gst-cltts
version: 0.3.0
slug: cltts
description: Text-to-speech with Kokoro and Piper voices
arch: [aarch64, amd64]
# The image has an init of its own.
init: false
discovery: [wyoming]
# For an Intel or AMD GPU.
video: true
# With no host port, only Home Assistant and other add-ons can reach the server.
ports:
  10200/tcp: null
  8000/tcp: null
environment:
  CLTTS_WYOMING_WITHOUT_KEY: "yes"
backup_exclude: ["*/cache", "*/models", "*/tmp"]
options:
  models: [en_US-ljspeech-medium]
  download_limit: 2000
schema:
  models: ["match(^[^\\s,-][^\\s,]*$)"]
  download_limit: int(0,1000000)
  voice: str?
  api_key: password?
