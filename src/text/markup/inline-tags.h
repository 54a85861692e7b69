/* The tags that the clients of other speech services write into plain text. Each tag is turned into
 * the SSML that means the same, and the text around the tags is still read as Markdown. Only the
 * server asks for these, each kind on its own service's routes. */
#pragma once

#include "src/text/markup/dialect.h"

typedef enum {
  CLTTS_TAGS_ELEVENLABS = 1 << 0,    /* <break> and <phoneme>; tags such as [laughs] are dropped */
  CLTTS_TAGS_SSML = 1 << 1,          /* SSML's other tags, such as <prosody> and <say-as> */
  CLTTS_TAGS_KOKORO = 1 << 2,        /* Kokoro-FastAPI's [pause:1s] and [word](/phonemes/) */
  CLTTS_TAGS_KOKORO_VOICES = 1 << 3, /* Kokoro-FastAPI's [voice:name] and [rate:1.5] */
} ClttsInlineTags;

/* Its group is the voice's name. */
#define CLTTS_VOICE_TAG "(?i)\\[voice: *+([^\\[\\]\\n]*?) *+\\]"

/* @markdown: (transfer full): from cltts_markdown_new(), with the document's fields set
 * Returns: (transfer full): a dialect that takes the tags out, and gives @markdown the rest */
ClttsDialect *cltts_inline_tags_new (ClttsDialect *markdown, ClttsInlineTags tags);
