configuration:
  models:
    name: Models
    description: >-
      What to download at the start: kokoro, or Piper voices such as de_DE-thorsten-medium. The
      first one is the default.
  download_limit:
    name: Room for voices (MB)
    description: >-
      Any other Piper voice is downloaded at its first use, while all models together stay under
      this size. 0 turns that off.
  voice:
    name: Default voice
    description: The voice of a request that names none, such as af_heart for Kokoro.
  api_key:
    name: API key
    description: Opens the HTTP port to OpenAI's and ElevenLabs' clients that send this key.
network:
  10200/tcp: Wyoming, for another Home Assistant. It has no key.
  8000/tcp: OpenAI's and ElevenLabs' APIs. They need the API key.
