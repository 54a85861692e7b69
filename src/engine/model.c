#include "src/engine/model.h"

#include "src/error.h"

void
cltts_voice_clear (ClttsVoice *self)
{
  g_clear_pointer (&self->reference, g_bytes_unref);
  g_clear_pointer (&self->prompt, g_bytes_unref);
  g_clear_pointer (&self->transcript, g_free);
  g_clear_pointer (&self->style, g_free);
}

gboolean
cltts_seat_check_samples (ClttsSeat *self, ClttsFoldStats samples)
{
  return samples.non_finite == 0 ||
      cltts_fail (&self->error, CLTTS_ERROR_UTTERANCE,
          "The model made samples that are not numbers. Lower \"temperature\"; if it happens "
          "again, its weights are damaged.");
}

void
cltts_model_free (ClttsModel *self)
{
  self->family->free (self);
}
