name: Bug report
description: Something fails, is slow, or is said wrongly
body:
  - type: textarea
    id: what
    attributes:
      label: What happened
      description: >-
        Give the command, pipeline or request, the voice and the text, what you expected, and what you
        got. Leave out keys and private text.
    validations:
      required: true
  - type: input
    id: version
    attributes:
      label: Version and system
      description: The output of `cltts --version`, your distribution, and how you installed gst-cltts.
    validations:
      required: true
  - type: textarea
    id: devices
    attributes:
      label: Your device
      description: >-
        Paste the report of `cltts devices --check`, which is Markdown. With the image, run
        `docker exec CONTAINER cltts devices --check`.
    validations:
      required: true
  - type: textarea
    id: log
    attributes:
      label: Log
      description: The error, or the output with `GST_DEBUG='cltts*:5'`. That log has the spoken text in it.
      render: text
