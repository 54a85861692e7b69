/* Keeps a speaker's voice the same from one sentence to the next.
 *
 * Without a reference clip, VoxCPM would invent a new voice for each utterance. So a speaker's
 * first complete utterances, until they add up to 3 s, become the "anchor": a reference from which
 * later utterances are cloned. For one thread. */
#pragma once

#include "src/models/voxcpm/voxcpm-private.h"

typedef struct {
  GByteArray *latents;
  GString *transcript;
  /*< private >*/
  gboolean is_complete;
  /* The utterance that will be added to the anchor once it has been spoken. */
  ClttsRequest *candidate;
  gchar *candidate_text;
} ClttsVoxAnchor;

/* Finds or creates the anchor of the query's speaker. If the anchor is incomplete, this first waits
 * for the speaker's previous utterance. @style: (nullable)
 * Returns: (transfer none): valid until the next call with the same query->memory */
ClttsVoxAnchor *cltts_vox_anchor_get (
    const ClttsVox *model, const ClttsVoiceQuery *query, const gchar *style, GError **error);
/* Makes @request the next part of an anchor that is still incomplete. */
void cltts_vox_anchor_offer (ClttsVoxAnchor *self, ClttsRequest *request, const ClttsText *text);
